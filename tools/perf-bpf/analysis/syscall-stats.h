/* SPDX-License-Identifier: GPL-2.0-only */
/* How often one thread made each system call, and how long those took. */
#ifndef PERF_BPF_ANALYSIS_SYSCALL_STATS_H
#define PERF_BPF_ANALYSIS_SYSCALL_STATS_H

#include "base/array.h"
#include "format/syscall-record.h"

struct call_stats {
	u16 nr, flags; /* as in its records */
	u64 calls, errors;
	u64 total, least, most; /* in nanoseconds */
	double squares; /* of the distances from the mean */
};

struct thread_stats {
	u32 pid, tid;
	char comm[16];
	u64 nr_events;
	ARRAY(struct call_stats) calls;
};

/* Returns 0 or -ENOMEM. */
int thread_stats__add(struct thread_stats *stats, const struct syscall_record *record, u64 duration,
		      bool has_failed);

/* The standard error of the mean as a percentage of that, which perf calls stddev. */
double call_stats__error(const struct call_stats *stats);

#endif
