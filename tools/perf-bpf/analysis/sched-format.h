/* SPDX-License-Identifier: GPL-2.0-only */
/* Where one recording keeps what the scheduler's tracepoints say. */
#ifndef PERF_BPF_ANALYSIS_SCHED_FORMAT_H
#define PERF_BPF_ANALYSIS_SCHED_FORMAT_H

#include "data/tracing.h"
#include "env/env.h"

enum sched_kind {
	SCHED_IGNORED,
	SCHED_SWITCH,
	SCHED_WAKEUP,
	SCHED_RUNTIME,
	SCHED_MIGRATION,

	/* These come from side-band records. */
	SCHED_ARRIVAL, /* all that a recording of single tasks sees of a switch to one */
	SCHED_RENAME,
	SCHED_LOSS,
};

struct task_fields {
	struct trace_field tid, comm;
};

/* One event's payload. A field that its kind lacks reads as 0. */
struct sched_layout {
	enum sched_kind kind;
	struct task_fields current; /* on the CPU, or leaving it */
	struct task_fields target; /* that comes next, is woken, is charged or is moved */
	struct trace_field value; /* the state, the run time, or the CPU that it comes from */
	struct trace_field dest_cpu;
};

#define MAX_TASK_STATES 32

/* All zeroes is empty. */
struct sched_formats {
	ARRAY(struct sched_layout) layouts; /* by event index */
	char states[MAX_TASK_STATES + 1]; /* a letter for each bit of prev_state */
	bool has_switches, has_chains;
};

void sched_formats__deinit(struct sched_formats *formats);

/* Catches up with the events of @env, once it has their formats. Says so if one is unusable. */
int sched_formats__update(struct sched_formats *formats, const struct perf_env *env);

/* The bit above the last letter marks a task that was preempted. */
static inline char sched_formats__state(const struct sched_formats *formats, u32 state)
{
	return state ? formats->states[__builtin_ctz(state)] ?: 'R' : 'R';
}

#endif
