/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What programs have cost since the agent started. The counters go by name, type and loader, so they
 * carry on when a program is reloaded, and they only ever grow.
 */
#ifndef PERF_BPF_AGENT_COUNTERS_H
#define PERF_BPF_AGENT_COUNTERS_H

#include "agent/series.h"
#include "analysis/progs/progs.h"

struct cost_counters {
	struct series_set progs, payers;
	double seconds, counted_seconds; /* lately, of sampling and of run statistics */
	u64 nr_samples;
	double sampling_nsec, stats_nsec; /* what those have cost the machine */
};

/* @limit is on the series of programs, and likewise on those of payers. */
void cost_counters__init(struct cost_counters *counters, u32 limit);
void cost_counters__deinit(struct cost_counters *counters);

/* Adds an interval, which ended at @time. Returns 0 or -ENOMEM. */
int cost_counters__add(struct cost_counters *counters, const struct prog_table *table, u64 time);

void cost_counters__print(const struct cost_counters *counters, struct buf *out);

#endif
