/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows every task on and off the CPUs, and hands each event on with the tasks brought up to date.
 *
 * The kernel tells of lost records only once it has room again, and by then the other CPUs have
 * gone on without them. So an event is held back until every CPU has been heard from after it.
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

	/* Optional. Once, when the recording has turned out to be one of the scheduler. */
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
