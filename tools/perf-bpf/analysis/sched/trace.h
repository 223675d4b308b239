/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replays a scheduler recording in time order, tracks the state of every task and CPU, and passes
 * each event to a visitor.
 *
 * The kernel reports lost records only once its ring has room again, and by then other CPUs have
 * moved on. So an event is held back until every CPU has written a later one.
 */
#ifndef PERF_BPF_ANALYSIS_SCHED_TRACE_H
#define PERF_BPF_ANALYSIS_SCHED_TRACE_H

#include "analysis/profile/gaps.h"
#include "analysis/profile/recording.h"
#include "analysis/sched/event.h"

struct sched_handler {
	void *ctx;
	size_t task_size;
	bool wants_runtime, wants_next_comm;

	/* Optional. Called once, as soon as the recording is known to have scheduler events. */
	int (*begin)(void *ctx);
	/* Optional. Sets @text for a switch with a call chain, while its record is still there. */
	int (*describe_chain)(void *ctx, const struct sample *sample, const char **text);
	int (*handle)(void *ctx, const struct sched_event *event);

	bool shows_progress;
};

struct sched_cpu {
	u64 newest, confirmed; /* the times of its last record, and of the one before */
	struct gaps gaps;

	const struct sched_task *current;
	u64 switched_at;
};

struct sched_trace {
	struct recording *recording;
	const struct sched_handler *handler;
	struct sched_decoder decoder;
	size_t nr_handled; /* of decoder.events */
	u64 nr_records;
	bool has_begun;

	ARRAY(struct sched_cpu) cpus;
	struct gaps gaps; /* of all CPUs */

	u64 nr_switches, nr_arrivals, nr_wakeups;
	u64 nr_lost, nr_losses;
	u64 nr_spoilt_delays; /* left out because they overlap a gap */
};

/* Says so if the recording lacks the events. Whatever it returns, @trace needs its deinit. */
int sched_trace__run(struct sched_trace *trace, struct recording *recording,
		     const struct sched_handler *handler);
void sched_trace__deinit(struct sched_trace *trace);

#endif
