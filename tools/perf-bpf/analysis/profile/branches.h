/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile with BY_BRANCH counts the branches that the hardware saved with each sample, rather than
 * the samples. Each counts once, whatever its sample's period. Such a profile's stacks have the
 * frames below.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_BRANCHES_H
#define PERF_BPF_ANALYSIS_PROFILE_BRANCHES_H

#include "analysis/profile/profile.h"
#include "analysis/profile/resolver.h"
#include "format/branch.h"

enum branch_frame {
	BRANCH_TARGET, /* first, so it stands for the branch where one place must */
	BRANCH_SOURCE,
	NR_BRANCH_FRAMES,
};

static inline const struct branch_flags *stack__branch_flags(const struct stack *stack)
{
	return stack->extra;
}

/*
 * For BY_HISTORY: adds the target and the source of up to @most of @sample's branches to @chain, the
 * newest first. Of a loop, it adds one turn. Returns 0 or -ENOMEM.
 */
int resolver__history(struct resolver *resolver, const struct sample *sample, u32 most,
		      address_list *chain);

/* For profile.c, in place of profile__tally(). */
int profile__tally_branches(struct profile *profile, const struct profile_opts *opts,
			    unsigned int details);

#endif
