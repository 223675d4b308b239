// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/prune.h"

static void forget_callees(const struct profile *profile, const struct symbol_pattern *pattern,
			   struct stack *stack)
{
	for (u32 i = stack->key.depth - 1; i > 0; i--) {
		if (!symbol_pattern__matches(pattern, profile__frame(profile, stack->frames[i])))
			continue;
		stack->key.depth -= i;
		stack->key.chain_start = 0;
		memmove(stack->frames, stack->frames + i, stack->key.depth * sizeof(u32));
		return;
	}
}

/* Returns whether all of the frames had names. */
static bool forget_unnamed(const struct profile *profile, struct stack *stack)
{
	u32 depth = stack->key.depth, kept = 0;

	for (u32 i = 0; i < depth; i++) {
		if (profile__frame(profile, stack->frames[i])->place.symbol)
			stack->frames[kept++] = stack->frames[i];
	}
	stack->key.depth = kept;
	return kept == depth;
}

int profile__prune(struct profile *profile, struct profile_opts *opts)
{
	struct filter *filter = &opts->filter;
	size_t kept = 0;

	if (!filter->hides_unnamed && !filter->ignored_callees.is_set)
		return 0;
	if (symbol_pattern__try(&filter->ignored_callees, &profile->recording.frames))
		return -ENOMEM;

	array__for_each(entry, &profile->stacks) {
		struct stack *stack = *entry;

		if (filter->hides_unnamed) {
			if (!profile__frame(profile, stack->frames[0])->place.symbol)
				continue;
			/* A branch needs both of its ends. */
			if (!forget_unnamed(profile, stack) && (opts->details & BY_BRANCH))
				continue;
		}
		forget_callees(profile, &filter->ignored_callees, stack);
		profile->stacks.items[kept++] = stack;
	}
	profile->stacks.nr = kept;
	return 0;
}
