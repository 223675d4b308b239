/* SPDX-License-Identifier: GPL-2.0-only */
/* What each event counted in each thread, from the READ records that record -s asks for. */
#ifndef PERF_BPF_ANALYSIS_REPORT_THREAD_COUNTS_H
#define PERF_BPF_ANALYSIS_REPORT_THREAD_COUNTS_H

#include "data/reader.h"

struct thread_count {
	u32 pid, tid;
	u64 values[]; /* by the index of the event */
};

/* When zeroed, it is empty. */
struct thread_counts {
	ARRAY(struct thread_count *) threads; /* in the order of the recording */
	ARRAY(const struct event *) events; /* those that have counts, likewise */

	struct buf records; /* each after its size */
	struct arena arena;
};

void thread_counts__deinit(struct thread_counts *counts);

/* A reader's watch(), for a struct thread_counts. */
int thread_counts__watch(void *ctx, const struct raw_record *record, u64 offset);

/* Fills in @threads and @events, once all has been read. Returns 0 or -ENOMEM. */
int thread_counts__add_up(struct thread_counts *counts, const struct event_list *events);

#endif
