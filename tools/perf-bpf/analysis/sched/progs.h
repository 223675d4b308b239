/* SPDX-License-Identifier: GPL-2.0-only */
/* What BPF programs add to the scheduler's work. Interrupts are off there, so samples cannot say. */
#ifndef PERF_BPF_ANALYSIS_SCHED_PROGS_H
#define PERF_BPF_ANALYSIS_SCHED_PROGS_H

#include "analysis/sched/trace.h"

struct sched_prog {
	const struct prog_facts *facts;
	enum sched_kind per; /* SCHED_SWITCH or SCHED_WAKEUP */
	double adds; /* nanoseconds to each of those; NAN if unknown */
	struct run_count total; /* over the whole recording, and less the clock's own time */
};

/* When zeroed, it is empty. */
struct sched_progs {
	ARRAY(struct sched_prog) all; /* costliest first */
	double per_switch, per_wakeup; /* the sums of what is known */
};

void sched_progs__deinit(struct sched_progs *progs);

/* From the recording's run statistics. Returns 0 or -ENOMEM. */
int sched_progs__find(struct sched_progs *progs, const struct sched_trace *trace);

#endif
