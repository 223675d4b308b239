/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Billing: what a program costs beyond its own stacks, and whose time that is.
 *
 * charge.h finds the programs in a stack. But most of what a cheap program costs is in stacks that have
 * none of its frames: the trap, the trampoline or the tracepoint that calls it. Billing finds those
 * stacks, works out which programs are on each hook, and shares the samples among them. It also
 * gives seccomp and classic socket filters, which have no id or symbol, a program each.
 *
 * Call profile_opts__bill() before loading a profile, and then stack__bill() for any stack. A stack
 * that several programs share is split into one for each, so every command has the same whole numbers.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_BILLING_H
#define PERF_BPF_ANALYSIS_BPF_BILLING_H

#include "analysis/bpf/hook-frames.h"

/* A program that can be billed, or a classic filter. It lives as long as the profile. */
struct billed_prog {
	u64 key; /* as from charge__key() */
	const char *name;
	struct place place; /* its main function, for filters on programs */

	/* For a filter. */
	const char *type, *attached;
	const struct stack *first; /* with its process and cgroup, if it is one process's */
};

struct bill {
	const struct billed_prog *prog;
	enum hook_kind kind;
	u16 end; /* the index after the hook's outermost frame */
	bool is_in_filter; /* the sample is in @prog's own code, and so part of its total */
	bool is_estimate; /* it was shared among programs on different hooks of this kind */
};

/* Has the profile keep what billing needs, and bill its stacks before it applies its filters. */
void profile_opts__bill(struct profile_opts *opts);

/* NULL unless the sample is in a program's hook or in a filter. */
static inline const struct bill *stack__bill(const struct stack *stack)
{
	return stack->origin ? stack->origin->bill : NULL;
}

/* "[hook of on_open]" or "[seccomp filter]", for a graph or a report. Not escaped. */
void bill__print_frame(const struct bill *bill, struct buf *out);

/* A bit for each enum hook_kind that a program on @point has to pay for. 0 if we know of none. */
u32 attach_point__hook_kinds(const struct attach_point *point);

/* Whether a uprobe on @point needs no single step, because the kernel emulates its instruction. */
bool attach_point__is_emulated(const struct attach_point *point, const char *arch);

#endif
