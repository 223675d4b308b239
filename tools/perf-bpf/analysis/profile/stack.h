/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stack is a call chain, with the count and period of all the samples that have it and that the
 * profile does not keep apart.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_STACK_H
#define PERF_BPF_ANALYSIS_PROFILE_STACK_H

#include "base/array.h"
#include "machine/dso.h"

struct cost {
	u64 samples;
	u64 period;
};

static inline void cost__add(struct cost *sum, struct cost more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

/* Hashed as bytes, so it has no padding. */
struct memory_access {
	u64 addr;
	u64 data_src;
	u64 weight;
	u64 phys_addr;
	u32 frame; /* of the data's address */
	u16 insn_latency;
	u16 pipeline_latency;
};

struct payload {
	u32 size;
	u8 raw[];
};

/* What the profile does not keep apart is NULL, NO_PID or NO_CPU. */
struct stack_key {
	const char *comm; /* interned */
	u32 pid, tid, cpu;
	u16 event; /* its index */
	u16 depth : 15; /* of @frames; at least 1 */
	u16 chain_start : 1; /* 1 if the recorded chain does not begin with the sampled address */
};

/* Whose time a stack was, and where it came from in user space. */
struct stack_origin {
	u64 cgroup; /* its id; 0 if unknown */
	const char *process; /* the name of its main thread, interned; NULL if unknown */
	struct code_addr user; /* the user's instruction; its addr is 0 if unknown */
	u32 pid; /* of one of the processes of that name */

	/* Set by analysis/bpf/billing.h. */
	u8 irq_context;
	bool may_have_bpf; /* it has a frame of a program, a filter or a hook */
	const struct bill *bill;
	const struct place *billed_place; /* lets the filter on programs keep the stack */
};

struct stack {
	struct cost cost;
	u64 first; /* when it was first sampled */
	union { /* if the profile has either */
		const struct memory_access *access;
		const struct payload *payload;
		struct stack_time *times; /* see time-slices.h */
		const void *extra;
	};
	struct stack_origin *origin; /* NULL without BY_ORIGIN */
	struct stack_key key;
	u32 frames[]; /* ids: the sampled address, and then its callers */
};

typedef ARRAY(struct stack *) stack_list;

#endif
