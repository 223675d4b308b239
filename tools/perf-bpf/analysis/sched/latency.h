/* SPDX-License-Identifier: GPL-2.0-only */
/* How long each task had to wait for a CPU once it could run. */
#ifndef PERF_BPF_ANALYSIS_SCHED_LATENCY_H
#define PERF_BPF_ANALYSIS_SCHED_LATENCY_H

#include "analysis/sched/trace.h"

/* When zeroed, it is the default. */
struct latency_opts {
	struct word_list sort;
	struct id_list cpus;
	bool by_task; /* or else tasks of one name share a row */
};

struct latency_row {
	const char *comm;
	u32 tid; /* the highest, if there are several */
	u32 nr_tasks;
	u64 runtime;
	u64 switches; /* to the task, with a delay that is known */
	u64 total_delay, max_delay;
	u64 max_end; /* of the longest delay; 0 if there was none */
};

static inline u64 latency_row__average(const struct latency_row *row)
{
	return row->total_delay / row->switches;
}

struct latency {
	const struct latency_opts *opts;
	struct sched_trace trace;
	ARRAY(struct latency_row) rows; /* sorted; each has at least one switch */
	u64 runtime, switches; /* of all rows */
};

/* Says so if a sort key is unknown. */
int latency_opts__check(const struct latency_opts *opts);

/* Whatever it returns, @latency needs its deinit. */
int latency__load(struct latency *latency, struct recording *recording,
		  const struct latency_opts *opts);
void latency__deinit(struct latency *latency);

#endif
