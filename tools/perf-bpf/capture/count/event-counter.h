/* SPDX-License-Identifier: GPL-2.0-only */
/* One event, or one group of them, counted on one target. */
#ifndef PERF_BPF_CAPTURE_COUNT_EVENT_COUNTER_H
#define PERF_BPF_CAPTURE_COUNT_EVENT_COUNTER_H

#include "capture/event/fds.h"
#include "format/count.h"

struct event_counter {
	struct event_spec *specs;
	u32 nr_specs;
	const char *cgroup_name;
	bool per_cpu, per_thread; /* at most one of them */

	/* It borrows the threads and the cgroup. Its one CPU is ANY_CPU unless it is CPU-wide. */
	struct target target;

	struct event_fds fds; /* or else */
	struct bperf *shared;

	struct counter_reading *last; /* for each descriptor, or if it is shared, each CPU */
	size_t first_count;
};

/* Narrows @target to where @leader counts. @cgroup is an index in its cgroups, or -1. */
int event_counter__init(struct event_counter *counter, struct event_spec *leader,
			const struct target *target, int cgroup);
void event_counter__deinit(struct event_counter *counter);

/* It is no error if the machine lacks an event. Then nothing is open. */
int event_counter__open(struct event_counter *counter);

/*
 * Adds one count for each event, or one for each event and CPU or thread. They start as copies of
 * @like.
 */
int event_counter__add_counts(struct event_counter *counter, struct counts *counts,
			      const struct count *like);
size_t event_counter__nr_counts(const struct event_counter *counter);

/* The index of event @spec on @cpu, among the counts that event_counter__add_counts() added. */
size_t event_counter__count_index(const struct event_counter *counter, u32 spec, u32 cpu);
int event_counter__read(struct event_counter *counter, struct count *counts);

/* event-counter-shared.c */
struct sharing_opts {
	const char *attr_map;
	u32 lock_timeout_ms;
};

/*
 * Opens the counter through libbperf. If it cannot be shared, this says why and returns 0 with
 * nothing open. It then clears uses_bpf in each of @all that would fail for the same reason.
 */
int event_counter__share(struct event_counter *counter, const struct sharing_opts *opts,
			 struct event_specs *all);
int event_counter__read_shared(struct event_counter *counter, struct count *counts);
void event_counter__unshare(struct event_counter *counter);

/* event-traits.c: what sysfs says of an event. @pmu_root is NULL for this machine's. */
bool event_spec__is_uncore(const struct event_spec *spec, const char *pmu_root);
struct count_unit event_spec__unit(const struct event_spec *spec, const char *pmu_root);

/* Drops the events and groups of all other kinds of core. @kind is "atom", or a PMU's name. */
int event_specs__keep_core_kind(struct event_specs *specs, const char *kind);

#endif
