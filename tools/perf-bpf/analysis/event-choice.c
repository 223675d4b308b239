// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/event-choice.h"

#include "base/log.h"

static bool has_name(const struct event *event, const char *name)
{
	size_t len = strlen(name);

	return starts_with(event->name, name) && strchr(":/", event->name[len]);
}

static u32 first_in_bpf(const struct profile *profile)
{
	u32 first = U32_MAX;

	array__for_each(entry, &profile->stacks) {
		const struct stack *stack = *entry;

		for (u32 i = 0; stack->key.event < first && i < stack->key.depth; i++) {
			if (profile__frame(profile, stack->frames[i])->place.prog)
				first = stack->key.event;
		}
	}
	return first;
}

int profile__choose_event(const struct profile *profile, const char *name, u32 *index)
{
	const char *input = recording__name(&profile->recording);
	struct buf names __autobuf = {};
	u32 nr_sampled = 0;

	*index = U32_MAX;
	for (u32 i = 0; i < profile->totals.nr; i++) {
		const struct event *event = profile__event(profile, i);
		bool is_sampled = profile->totals.items[i].all.samples;

		if (is_sampled)
			buf__printf(&names, "%s%s", nr_sampled++ ? ", " : "", event->name);
		if (name && streq(event->name, name) && is_sampled) {
			*index = i;
			return 0;
		}
		if (is_sampled && *index == U32_MAX && (!name || has_name(event, name)))
			*index = i;
	}

	if (!nr_sampled && profile->totals.nr) {
		*index = 0;
	} else if (*index == U32_MAX) {
		return pr_fail(-ENOENT, "%s has no samples of %s; choose from: %s", input,
			       name ?: "any event", buf__string(&names));
	} else if (!name && nr_sampled > 1) {
		u32 in_bpf = first_in_bpf(profile);

		*index = in_bpf == U32_MAX ? *index : in_bpf;
		pr_info("showing %s; -e chooses from: %s", profile__event(profile, *index)->name,
			buf__string(&names));
	}
	return 0;
}
