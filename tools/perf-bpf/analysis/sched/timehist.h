/* SPDX-License-Identifier: GPL-2.0-only */
/* sched timehist: each time that a task ran on a CPU, as rows, and their sums for each task. */
#ifndef PERF_BPF_ANALYSIS_SCHED_TIMEHIST_H
#define PERF_BPF_ANALYSIS_SCHED_TIMEHIST_H

#include "analysis/profile/filter.h"
#include "analysis/sched/chain.h"
#include "analysis/sched/trace.h"

struct timehist_opts {
	bool wakeups, migrations, next, chains;
	u32 max_depth; /* of a chain */
};

/* A switch, or one of the other events that were asked for, or a loss. */
struct timehist_row {
	const struct sched_event *event;
	u64 time; /* the event's, unless the chosen time ends before it */
	u64 wait, delay, run; /* of the turn that a switch ends; each may be UNKNOWN_TIME */
};

struct timehist_task {
	struct sched_task task;
	u64 turns, migrations;
	u64 run, min_run, max_run;
	double mean_run, run_squares; /* as Welford's method keeps them */
	u64 sleep, iowait, preempt, delay;
};

/* The standard error of its mean run time, in percent of that mean, which perf calls stddev. */
double timehist_task__spread(const struct timehist_task *task);

/* Either function may be NULL. */
struct timehist_sink {
	void *ctx;
	int (*begin)(void *ctx);
	int (*row)(void *ctx, const struct timehist_row *row);
};

struct timehist {
	const struct timehist_opts *opts;
	struct filter *filter;
	const struct timehist_sink *sink;
	struct span chosen;
	struct sched_trace trace;
	struct chain_texts *chains;

	/* For the summary. Only tasks that had a turn are listed, by tid, and idle ones by CPU. */
	ARRAY(const struct timehist_task *) tasks, idle;
	u64 first_switch, last_switch; /* within the chosen time */
	u64 run, switches;
};

/* Takes CPUs, processes, threads and time from @filter. @timehist always needs its deinit. */
int timehist__run(struct timehist *timehist, struct recording *recording,
		  const struct timehist_opts *opts, struct filter *filter,
		  const struct timehist_sink *sink);
void timehist__deinit(struct timehist *timehist);

#endif
