/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When each stack was sampled, for cost over time. A profile that is loaded with notes_times keeps this
 * beside its stacks, and does not keep them apart by time. So billing rounds as it does without, and
 * every sum is the one that other commands show.
 *
 * A pipe does not say how long it will go on, so the slices double in length whenever there are too many.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_TIME_SLICES_H
#define PERF_BPF_ANALYSIS_PROFILE_TIME_SLICES_H

#include "analysis/profile/stack.h"
#include "base/arena.h"

/* A set of slices fits in a u64. */
#define MAX_TIME_SLICES 64

/* When zeroed, it has seen no sample. */
struct time_slices {
	u64 first, last; /* the times of samples */
	u64 samples;
	u32 shift; /* a slice is 2^shift nanoseconds long, and starts at a multiple of that */
};

/* Notes one sample in @stack->times. Returns 0 or -ENOMEM. */
int time_slices__add(struct time_slices *slices, struct arena *arena, struct stack *stack, u64 time,
		     u64 period);

/*
 * The slices to show: each with enough samples to mean something, and the partial ones at both ends
 * joined to their neighbours.
 */
struct time_axis {
	u64 first, last;
	u32 shift;
	u32 nr; /* 0 if there are too few samples, or no times */
};

struct time_axis time_slices__axis(const struct time_slices *slices);

/* When slice @index begins, in nanoseconds since the first sample. @index may be @nr, for the end. */
u64 time_axis__edge(const struct time_axis *axis, u32 index);

/*
 * Adds the cost of @stack to @costs, by slice, and returns a bit for each slice that it added to. A stack
 * that billing split off is spread as the whole one was.
 */
u64 time_axis__spread(const struct time_axis *axis, const struct stack *stack,
		      struct cost costs[MAX_TIME_SLICES]);

#endif
