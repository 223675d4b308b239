// SPDX-License-Identifier: GPL-2.0-only
#include "machine/history.h"

/* Two equal jumps in a row merge into one, as in a skew-binary number. */
static const struct history *jump_from(const struct history *older)
{
	const struct history *once = older ? older->much_older : NULL;
	const struct history *twice = once ? once->much_older : NULL;

	return twice && older->depth - once->depth == once->depth - twice->depth ? twice : older;
}

int history__push(const struct history **history, struct arena *arena, const void *value, u64 since)
{
	struct history *entry = arena__alloc(arena, sizeof(*entry));

	if (!entry)
		return -ENOMEM;

	*entry = (struct history){
		.value = value,
		.since = since,
		.older = *history,
		.much_older = jump_from(*history),
		.depth = *history ? (*history)->depth + 1 : 0,
	};
	*history = entry;
	return 0;
}

const void *history__at(const struct history *history, u64 time, struct span *valid)
{
	while (history && history->since > time) {
		bool may_jump = history->much_older && history->much_older->since > time;

		valid->until = min(valid->until, history->since);
		history = may_jump ? history->much_older : history->older;
	}
	if (!history)
		return NULL;

	valid->from = max(valid->from, history->since);
	return history->value;
}
