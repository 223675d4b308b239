/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds what a sample's addresses were in. Each thread has its own, so its cache needs no lock. */
#ifndef PERF_BPF_ANALYSIS_PROFILE_RESOLVER_H
#define PERF_BPF_ANALYSIS_PROFILE_RESOLVER_H

#include "analysis/profile/recording.h"

/* A record cannot hold more. */
#define MAX_CHAIN 8190

struct resolver;

struct resolver *resolver__new(struct recording *recording);
void resolver__delete(struct resolver *resolver);

/* Sets the sample that the functions below are about, and returns its thread as it was then. */
struct task resolver__begin(struct resolver *resolver, const struct sample *sample, u64 when);

/* Resolves the current sample as if its process had no mappings. */
void resolver__forget_mappings(struct resolver *resolver);

/* The sampled address. To store it, the first form is quicker. */
void resolver__put_leaf(struct resolver *resolver, struct address *leaf);

static inline struct address resolver__leaf(struct resolver *resolver)
{
	struct address leaf;

	resolver__put_leaf(resolver, &leaf);
	return leaf;
}

struct address resolver__data(struct resolver *resolver);

/* Code that may be the kernel's or the user's, whichever was sampled, as an end of a branch may. */
struct address resolver__code(struct resolver *resolver, u64 ip);

/* Where the thread was in user space, from the sample's registers. Its ip is 0 if they do not say. */
struct address resolver__user_pc(struct resolver *resolver);

/*
 * Adds the call chain to @chain, innermost first, unwinding the user's stack if need be. As in
 * perf, that part may have @max_depth frames of its own. Returns 0 or -ENOMEM.
 */
int resolver__chain(struct resolver *resolver, u32 max_depth, address_list *chain);

#endif
