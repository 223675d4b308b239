/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the window share. Not for use outside window*.c. */
#ifndef PERF_BPF_CAPTURE_RECORD_WINDOW_STATE_H
#define PERF_BPF_CAPTURE_RECORD_WINDOW_STATE_H

#include "base/id-set.h"
#include "capture/record/loaded-progs.h"
#include "capture/record/window.h"
#include "data/writer-zstd.h"
#include "symbol/kernel/kernel-table.h"

/* For how many intervals a program counts as new. */
#define NEW_INTERVALS 3

struct interval {
	u64 number; /* from 1 */
	u64 nsec;
	u64 started_at; /* in nanoseconds since 1970 */
	u64 first_time, last_time; /* of its samples */
	struct sample_counts counts;
	struct buf in_bpf, elsewhere; /* samples with and without a frame in BPF code */
	struct buf packed; /* or the same, compressed */
	struct buf runs; /* entries of facts */
	struct id_set pids; /* that were sampled in the kernel */
	struct buf names; /* a COMM record for each of those */
};

struct task_log {
	struct buf records;
	u64 since; /* the number of the interval at which it starts; 0 if it has not */
};

struct window {
	struct window_opts *opts;
	struct engine engine; /* its env also holds the loaded programs and the facts */
	struct engine_sink sink;
	int timer, epoll;

	struct loaded_progs progs;
	size_t nr_facts; /* just after stale ones were last dropped */
	struct buf earlier_map_use; /* entries of facts: see roll_map_use() */
	u64 maps_rolled_at;
	struct kernel_table kernel_table;
	struct buf kernel_records;
	struct buf cgroup_records, container_facts;
	size_t max_cgroup_bytes;
	struct task_log tasks, next_tasks;

	struct interval current;
	u64 current_since; /* by now_nsec() */
	ARRAY(struct interval) kept; /* the oldest first */
	u64 kept_bytes, kept_nsec;
	ZSTD_CCtx *zstd; /* if it is always on */

	u64 cpus; /* their generation, when the events were opened */
	u64 checked_at; /* when the kernel was last asked which programs it has */
	u64 nr_lost;
};

/* There must be one. */
static inline const struct interval *window__last(const struct window *window)
{
	return &window->kept.items[window->kept.nr - 1];
}

/* window-names.c */
int window__list_cgroups(struct window *window);
int window__add_cgroup(struct window *window, const struct perf_event_header *record);
int window__name_process(struct window *window, u32 pid);

/* window-tasks.c. Roll them just after an interval has begun. */
int window__start_tasks(struct window *window);
int window__add_task_record(struct window *window, const struct perf_event_header *record);
int window__roll_tasks(struct window *window);

/* For the engine's sink. */
int window__add_facts(void *ctx, const struct buf *entries);

/* Moves the run statistics into the current interval, and drops stale facts if many have gathered. */
int window__settle_facts(struct window *window);

/* Adds the entries that say what is known of @prog and its maps, but for its runs. */
void window__write_facts(const struct window *window, const struct prog *prog, struct buf *out);

/* Adds what the maps have been through lately. It describes those in other maps, or @all of them. */
void window__write_map_use(const struct window *window, bool all, struct buf *out);

#endif
