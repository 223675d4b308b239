// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/*
 * Adds up those of the leader's changes that one user wants.
 *
 * Tasks are known by their address. Unlike a pid, that is to be had for a new child without
 * knowing the layout of task_struct, is the same in every namespace, and survives exec.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "programs.h"

enum task_flags {
	AWAITS_EXEC = 1,
	HAS_EXECED = 2, /* in this slice, at bperf_at_exec */
	IS_EXITING = 4, /* since bperf_at_exit */
};

const volatile struct follower_config config;
__u64 missed_tasks;

/* These two are the leader's. */
EVENT_PER_CPU(bperf_events);
READING_PER_CPU(bperf_diff);

READING_PER_CPU(bperf_at_exec);
READING_PER_CPU(bperf_at_exit);
READING_PER_CPU(bperf_sum);

struct {
	__uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(int));
} bperf_cgroup SEC(".maps");

/* The threads that the user named, until they first run and move to bperf_tasks. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} bperf_tids SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, __u32);
} bperf_tasks SEC(".maps");

static __always_inline __u32 current_tid(void)
{
	struct bpf_pidns_info ids = {};

	if (!config.pid_ns_ino)
		return bpf_get_current_pid_tgid();
	bpf_get_ns_current_pid_tgid(config.pid_ns_dev, config.pid_ns_ino, &ids, sizeof(ids));
	return ids.pid;
}

static __always_inline void adopt(__u64 task, __u32 flags)
{
	if (bpf_map_update_elem(&bperf_tasks, &task, &flags, BPF_ANY))
		__sync_fetch_and_add(&missed_tasks, 1);
}

/* NULL if the current task is not one of ours. */
static __always_inline __u32 *current_flags(void)
{
	__u64 task = bpf_get_current_task();
	__u32 *flags = bpf_map_lookup_elem(&bperf_tasks, &task);
	__u32 tid;

	if (flags)
		return flags;

	tid = current_tid();
	if (!bpf_map_lookup_elem(&bperf_tids, &tid))
		return NULL;
	bpf_map_delete_elem(&bperf_tids, &tid);
	adopt(task, config.starts_on_exec ? AWAITS_EXEC : 0);
	return bpf_map_lookup_elem(&bperf_tasks, &task);
}

static __always_inline void cut_at_exec(struct bpf_perf_event_value *slice)
{
	struct bpf_perf_event_value *at_exec = only_entry(&bperf_at_exec), now;

	if (at_exec && read_event(&bperf_events, &now))
		subtract(slice, &now, at_exec);
}

static __always_inline __u64 less(__u64 whole, __u64 part)
{
	return whole > part ? whole - part : 0;
}

/* Our reading is a little later than the leader's, so the tail can seem longer than the slice. */
static __always_inline void cut_at_exit(struct bpf_perf_event_value *slice)
{
	struct bpf_perf_event_value *at_exit = only_entry(&bperf_at_exit), now;

	if (!at_exit || !read_event(&bperf_events, &now))
		return;
	slice->counter = less(slice->counter, now.counter - at_exit->counter);
	slice->enabled = less(slice->enabled, now.enabled - at_exit->enabled);
	slice->running = less(slice->running, now.running - at_exit->running);
}

static __always_inline int claim_for_task(struct bpf_perf_event_value *slice)
{
	__u64 task = bpf_get_current_task();
	__u32 *stored = current_flags(), flags;

	if (!stored)
		return 0;
	flags = *stored;
	*stored = flags & ~HAS_EXECED;
	if (flags & IS_EXITING)
		bpf_map_delete_elem(&bperf_tasks, &task);
	if (flags & AWAITS_EXEC)
		return 0;

	/*
	 * The kernel counts a switch after the leader has run, so each slice holds the one that began
	 * it. A task's own counter has those that end its slices, but for the last: one fewer.
	 */
	if (config.counts_switches) {
		if (flags & IS_EXITING)
			slice->counter = 0;
		return 1;
	}

	if (config.starts_on_exec && (flags & HAS_EXECED))
		cut_at_exec(slice);
	if (flags & IS_EXITING)
		cut_at_exit(slice);
	return 1;
}

/* Whether @slice, counted since the leader last ran on this CPU, is ours. It may trim it. */
static __always_inline int claim(struct bpf_perf_event_value *slice)
{
	if (config.scope == SCOPE_MACHINE)
		return 1;
	if (config.scope == SCOPE_CGROUP)
		return bpf_current_task_under_cgroup(&bperf_cgroup, 0) == 1;
	return claim_for_task(slice);
}

SEC("fexit")
int bperf_follower(void *ctx __attribute__((unused)))
{
	struct bpf_perf_event_value *diff = only_entry(&bperf_diff);
	struct bpf_perf_event_value *sum = only_entry(&bperf_sum);
	struct bpf_perf_event_value slice;

	if (!diff || !sum)
		return 0;

	slice = *diff;
	if (claim(&slice)) {
		sum->counter += slice.counter;
		sum->enabled += slice.enabled;
		sum->running += slice.running;
	}
	return 0;
}

SEC("raw_tp/task_newtask")
int bperf_fork(struct bpf_raw_tracepoint_args *ctx)
{
	__u32 *flags = current_flags();

	if (flags)
		adopt(ctx->args[0], *flags & AWAITS_EXEC);
	return 0;
}

/* exec renames a task just as it enables its events. sched_process_exec comes much later. */
SEC("raw_tp/task_rename")
int bperf_exec(struct bpf_raw_tracepoint_args *ctx)
{
	struct bpf_perf_event_value *at_exec = only_entry(&bperf_at_exec);
	__u32 *flags = ctx->args[0] == bpf_get_current_task() ? current_flags() : NULL;

	if (at_exec && flags && (*flags & AWAITS_EXEC))
		*flags = read_event(&bperf_events, at_exec) ? HAS_EXECED : 0;
	return 0;
}

/* A task's own counters stop soon after this, and not at its last switch. */
SEC("raw_tp/sched_process_exit")
int bperf_exit(void *ctx __attribute__((unused)))
{
	struct bpf_perf_event_value *at_exit = only_entry(&bperf_at_exit);
	__u32 *flags = current_flags();

	if (at_exit && flags) {
		read_event(&bperf_events, at_exit);
		*flags |= IS_EXITING;
	}
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
