/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a sample's addresses into frames. Each thread has its own, so that its cache needs no lock. */
#ifndef PERF_BPF_ANALYSIS_RESOLVER_H
#define PERF_BPF_ANALYSIS_RESOLVER_H

#include "analysis/recording.h"

/* A record cannot hold more. */
#define MAX_CHAIN 8192

struct resolver;

/* With @by_ip, a user's frame that has no name is another frame at each address that it had. */
struct resolver *resolver__new(struct recording *recording, bool by_ip);
void resolver__delete(struct resolver *resolver);

/* Sets the sample that the functions below are about, and returns its thread as it was then. */
struct task resolver__begin(struct resolver *resolver, const struct sample *sample, u64 when);

/* Takes the sample's process to have mapped nothing. */
void resolver__forget_mappings(struct resolver *resolver);

/* These return NULL when out of memory. */
const struct frame *resolver__leaf(struct resolver *resolver);
const struct frame *resolver__data(struct resolver *resolver);

struct chain {
	u32 depth;
	u32 ids[MAX_CHAIN];
	u64 ips[MAX_CHAIN];
	const struct frame *frames[MAX_CHAIN];
};

/* The call chain, innermost first, unwinding the user's stack if need be. Returns 0 or -ENOMEM. */
int resolver__chain(struct resolver *resolver, u32 max_depth, struct chain *chain);

#endif
