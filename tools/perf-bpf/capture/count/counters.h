/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Everything that stat counts: our own events, shared ones, and counts inside BPF programs. Prepare
 * the options, open the counters, and call counters__read() for each interval.
 */
#ifndef PERF_BPF_CAPTURE_COUNT_COUNTERS_H
#define PERF_BPF_CAPTURE_COUNT_COUNTERS_H

#include "capture/count/event-counter.h"
#include "format/time-event.h"

struct counters_opts {
	struct event_specs events;
	struct target_opts target;
	bool in_each_cgroup; /* every event in every cgroup, rather than one in each */
	struct word_list progs;
	bool per_cpu; /* if the target is CPUs */
	bool per_thread; /* if it is threads */
	struct event_levels levels;
	const char *cpu_type; /* the one kind of core to count on, or NULL */
	bool no_inherit;
	bool shares_all;
	struct sharing_opts sharing;
};

void counters_opts__deinit(struct counters_opts *opts);

/* Turns the events as they were parsed into events that count. Call it once. */
int counters_opts__prepare(struct counters_opts *opts);

/* When zeroed, it is closed. */
struct counters {
	struct target target;
	char *cgroup_names;
	ARRAY(struct event_counter) all;
	struct prog_counters *progs;
	struct counts counts;
	u64 last_times[NR_TIME_EVENTS];
	bool was_read; /* so the counts are to be cleared before more is added */
};

/*
 * Starts counting, or if @workload is waiting to exec, arranges for its exec to start it. An event
 * that cannot be shared is changed in @opts, so that repeated runs try and explain that only once.
 */
int counters__open(struct counters *counters, struct counters_opts *opts, pid_t workload);
void counters__close(struct counters *counters);

/*
 * Sets the counts to what was counted since the last reading. The time events mean nothing in the
 * first, and user_time and system_time are those of the children that have been waited for.
 */
int counters__read(struct counters *counters);

/*
 * Enables or disables the events called @name, or all if it is NULL. A disabled event runs on, as
 * it must if it is shared, but what it counts is left out of the readings. Returns -ENOENT,
 * silently, if none has that name.
 */
int counters__switch(struct counters *counters, const char *name, bool on);

#endif
