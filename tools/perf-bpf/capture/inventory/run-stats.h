/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's count and time of every program's runs, which it keeps only while someone asks. */
#ifndef PERF_BPF_CAPTURE_INVENTORY_RUN_STATS_H
#define PERF_BPF_CAPTURE_INVENTORY_RUN_STATS_H

#include "env/facts.h"

struct run_counter {
	u32 id;
	int fd; /* or -1 */
	bool is_new; /* it has not had a whole interval in which to start running */
	struct run_count count; /* at the last reading */
};

struct run_stats {
	int fd; /* the statistics are on until it is closed, however we end */
	u64 read_at;
	ARRAY(struct run_counter) counters; /* by id */
	u32 nr_held;
};

/* Prints nothing. Stop it even if this fails. */
int run_stats__start(struct run_stats *stats, u64 now);
void run_stats__stop(struct run_stats *stats);

/* Keeps a program that was just loaded from going before its runs are read. */
int run_stats__hold(struct run_stats *stats, u32 id);

/* Adds to @out what ran since the last reading. */
void run_stats__read(struct run_stats *stats, u64 now, struct buf *out);

#endif
