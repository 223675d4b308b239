/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The offsets of the fields of the scheduler's tracepoints, which differ between kernels and so are
 * read from each recording.
 */
#ifndef PERF_BPF_ANALYSIS_SCHED_FORMAT_H
#define PERF_BPF_ANALYSIS_SCHED_FORMAT_H

#include "data/order.h"
#include "data/tracing.h"
#include "env/env.h"
#include "format/sample.h"

#define SCHED_MAX_CPUS 65536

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
	u32 min_size; /* of a payload that has both tids, which are 32 bits wide */
};

/* The little that is needed of a sample. */
struct sched_sample {
	u64 time;
	u32 pid, tid, cpu;
	u32 size;
	const u8 *payload;
};

/* False if the record is too short for its event, or the payload for @layout. */
static inline bool sched_sample__parse(struct sched_sample *sample,
				       const struct sched_layout *layout,
				       const struct record_ref *ref)
{
	const struct sample_layout at = ref->event->layout;
	struct cursor in = cursor__over(ref->data, ref->size, at.swap);
	const void *payload;
	struct sample whole;

	/* The fast path: a full parse of each sample would take a fifth of the command's time. */
	if (likely(!event__has(ref->event, PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN))) {
		if (!cursor__skip(&in, at.fixed_size) || !cursor__u32(&in, &sample->size) ||
		    !cursor__bytes(&in, sample->size, &payload))
			return false;
	} else if (sample__parse(&whole, ref->event, ref->data, ref->size)) {
		sample->size = whole.extras.raw_size;
		payload = whole.extras.raw;
	} else {
		return false;
	}

	sample->payload = payload;
	sample->time = load_u64(ref->data + at.time, at.swap);
	sample->pid = load_u32(ref->data + at.tid, at.swap);
	sample->tid = load_u32(ref->data + at.tid + sizeof(u32), at.swap);
	sample->cpu = load_u32(ref->data + at.cpu, at.swap);
	return sample->size >= layout->min_size && sample->cpu < SCHED_MAX_CPUS;
}

#define MAX_TASK_STATES 32

/* When zeroed, it is empty. */
struct sched_formats {
	ARRAY(struct sched_layout) layouts; /* by event index */
	char states[MAX_TASK_STATES + 1]; /* a letter for each bit of prev_state */
	bool has_switches, has_chains;
};

void sched_formats__deinit(struct sched_formats *formats);

/*
 * Works out the layouts of the events in @env that are new since the last call. Fails with a
 * message if a format is unusable.
 */
int sched_formats__update(struct sched_formats *formats, const struct perf_env *env);

/* The bit above the last letter marks a task that was preempted. */
static inline char sched_formats__state(const struct sched_formats *formats, u32 state)
{
	return state ? formats->states[__builtin_ctz(state)] ?: 'R' : 'R';
}

#endif
