/* SPDX-License-Identifier: GPL-2.0-only */
/* How often one thread made each system call, and how long those took. */
#ifndef PERF_BPF_ANALYSIS_COUNT_SYSCALL_STATS_H
#define PERF_BPF_ANALYSIS_COUNT_SYSCALL_STATS_H

#include "analysis/count/stats.h"
#include "format/syscall-record.h"

struct call_stats {
	u16 nr, flags; /* as in its records */
	u64 errors;
	u64 total, least, most; /* in nanoseconds */
	struct spread durations; /* of which there is one for each call */
};

struct errno_stats {
	u16 nr, flags; /* of the call */
	u32 number;
	u64 count;
};

struct thread_stats {
	u32 pid, tid;
	char comm[16];
	u64 nr_events;
	u64 nr_major_faults, nr_minor_faults;
	ARRAY(struct call_stats) calls;
	ARRAY(struct errno_stats) errnos;
};

void thread_stats__deinit(struct thread_stats *stats);

/* @error is the errno with which the call failed, or 0. Returns 0 or -ENOMEM. */
int thread_stats__add(struct thread_stats *stats, const struct syscall_record *record, u64 duration,
		      u32 error);

#endif
