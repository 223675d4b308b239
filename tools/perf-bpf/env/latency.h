/* SPDX-License-Identifier: GPL-2.0-only */
/* How long the runs of programs took. The first part is shared with the BPF programs that time them. */
#ifndef PERF_BPF_ENV_LATENCY_H
#define PERF_BPF_ENV_LATENCY_H

#include <linux/types.h>

/*
 * Each doubling of the time has so many buckets of equal width, so a bucket's middle is within 1.6% of
 * any time in it. The last also has all that is over a minute.
 */
#define BUCKETS_PER_DOUBLING_LOG2 5
#define BUCKETS_PER_DOUBLING (1 << BUCKETS_PER_DOUBLING_LOG2)
#define NR_TIME_BUCKETS (32 * BUCKETS_PER_DOUBLING)

struct run_times {
	__u64 runs, sum_nsec, max_nsec;
	__u64 nr_above; /* the threshold */
	__u64 nr_missed; /* runs that could not be timed */
	__u64 buckets[NR_TIME_BUCKETS];
};

#define SLOW_RUNS_EVENT "slow-runs"

/* The payload of that event. The sample has the run's task, CPU, cgroup and stack. */
struct slow_run {
	__u64 nsec;
	__u64 ended_at; /* in CLOCK_MONOTONIC */
	__u64 caller; /* the address that the program returns to; 0 if unknown */
	__u32 prog_id;
	__u32 nr_switches; /* how often its task slept or was preempted meanwhile */
};

#ifndef __bpf__
#include "base/array.h"

/* The shortest time in bucket @index, which may be one past the last. */
static inline u64 time_bucket__start(u32 index)
{
	u32 doubling = index / BUCKETS_PER_DOUBLING;

	if (!doubling)
		return index;
	return (u64)(BUCKETS_PER_DOUBLING + index % BUCKETS_PER_DOUBLING) << (doubling - 1);
}

/* The time that @part of the runs did not exceed, in nanoseconds. NAN without runs. */
double run_times__percentile(const struct run_times *times, double part);

struct timed_prog {
	u32 id;
	const char *name;
	struct run_times times;
};

struct latencies {
	ARRAY(struct timed_prog) progs;
	u64 nsec; /* for how long they were timed */
	u64 above_nsec; /* 0 if there is no threshold */
	u32 nr_slowest; /* runs of each program that are to be listed */
	u64 overhead_nsec; /* of our own, which was taken off every time */
	u64 added_nsec; /* by how much timing slows a run in all */
	u64 clock_offset; /* from CLOCK_MONOTONIC to the time since 1970 */
};
#endif

#endif
