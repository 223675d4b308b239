/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decodes samples of the scheduler's tracepoints into events, such as a switch or a wake-up, and
 * keeps the tasks that they refer to. An event stays valid after its record is gone.
 */
#ifndef PERF_BPF_ANALYSIS_SCHED_EVENT_H
#define PERF_BPF_ANALYSIS_SCHED_EVENT_H

#include "analysis/sched/format.h"
#include "base/strpool.h"
#include "format/sideband.h"

/*
 * A duration that cannot be known, because one of its ends was not recorded or records were lost in
 * between.
 */
#define UNKNOWN_TIME U64_MAX

/* One stay on a CPU. */
struct sched_turn {
	u64 start; /* 0 if unknown */
	u64 wait; /* since the turn before */
	u64 delay; /* the end of @wait, during which it could have run */
	char waited_as; /* the state in which it left then */
	bool is_first; /* nothing had been seen of the task before it arrived */
};

/*
 * A reused tid gets a new sched_task, and each CPU has its own idle task. The struct never moves.
 */
struct sched_task {
	u32 tid;
	u32 pid, parent; /* NO_PID if unknown */
	const char *newest_comm; /* interned; NULL if it has had none */

	/* The rest is as of the event that is being handled. */
	const char *comm;
	enum {
		TASK_UNSEEN,
		TASK_OFF_CPU,
		TASK_ON_CPU
	} where;
	u32 cpu; /* of @turn; NO_CPU before the first */
	struct sched_turn turn; /* the current one, or the last */
	u64 left_at, ready_at; /* 0 if unknown, or not yet */
	char left_as;
	bool is_followed; /* the recording has more of it than its dealings with other tasks */
	bool was_woken; /* at @ready_at, rather than preempted */
};

struct sched_event {
	u64 time;
	u32 cpu;
	u8 kind;
	char state; /* of the task that a switch takes off the CPU */
	struct sched_task *current, *target; /* as in struct sched_layout; NULL if it has none */
	const char *comm; /* interned: the new name, or that which a switch gives @target */
	union {
		u64 runtime;
		u64 nr_lost;
		const char *chain; /* of a switch, as text; NULL if none */
		struct {
			u32 from_cpu, to_cpu;
		};
	};
};

/* With @task_size set and the rest zeroed, it is ready. */
struct sched_decoder {
	size_t task_size; /* of a struct that starts with a struct sched_task */
	bool wants_next_comm;

	struct sched_formats formats;
	ARRAY(struct sched_event) events;
	ARRAY(struct sched_task *) tasks;

	struct hash_index by_tid;
	struct strpool names;
	bool in_pid_namespace;
};

void sched_decoder__deinit(struct sched_decoder *decoder);

/*
 * Each appends to @events what the record implies, such as a new name, and last the event itself.
 */
int sched_decoder__sample(struct sched_decoder *decoder, const struct sched_layout *layout,
			  const struct sched_sample *sample);
int sched_decoder__sideband(struct sched_decoder *decoder, const struct sideband *record, u64 when);

#endif
