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

enum task_state {
	TASK_ALIVE,
	TASK_EXITING,
};

const volatile struct follower_config config;
__u64 missed_tasks;

READING_PER_CPU(bperf_diff); /* the leader's */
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
	__type(value, enum task_state);
} bperf_tasks SEC(".maps");

static __always_inline __u32 current_tid(void)
{
	struct bpf_pidns_info ids = {};

	if (!config.pid_ns_ino)
		return bpf_get_current_pid_tgid();
	bpf_get_ns_current_pid_tgid(config.pid_ns_dev, config.pid_ns_ino, &ids, sizeof(ids));
	return ids.pid;
}

static __always_inline void adopt(__u64 task)
{
	enum task_state state = TASK_ALIVE;

	if (bpf_map_update_elem(&bperf_tasks, &task, &state, BPF_ANY))
		__sync_fetch_and_add(&missed_tasks, 1);
}

/* NULL if the current task is not one of ours. */
static __always_inline enum task_state *current_state(void)
{
	__u64 task = bpf_get_current_task();
	enum task_state *state = bpf_map_lookup_elem(&bperf_tasks, &task);
	__u32 tid;

	if (state)
		return state;

	tid = current_tid();
	if (!bpf_map_lookup_elem(&bperf_tids, &tid))
		return NULL;
	bpf_map_delete_elem(&bperf_tids, &tid);
	adopt(task);
	return bpf_map_lookup_elem(&bperf_tasks, &task);
}

/* Whether what was counted since the leader last ran on this CPU is ours. */
static __always_inline int claim_slice(void)
{
	enum task_state *state;
	__u64 task;

	if (config.scope == SCOPE_MACHINE)
		return 1;
	if (config.scope == SCOPE_CGROUP)
		return bpf_current_task_under_cgroup(&bperf_cgroup, 0) == 1;

	state = current_state();
	if (!state || *state == TASK_ALIVE)
		return state != NULL;

	task = bpf_get_current_task();
	bpf_map_delete_elem(&bperf_tasks, &task);

	/*
	 * The kernel counts a switch after the leader has run, so each slice holds the one that began
	 * it. A task's own counter has those that end its slices, but for the last: one fewer.
	 */
	return !config.counts_switches;
}

SEC("fexit")
int bperf_follower(void *ctx __attribute__((unused)))
{
	struct bpf_perf_event_value *diff = only_entry(&bperf_diff);
	struct bpf_perf_event_value *sum = only_entry(&bperf_sum);

	if (diff && sum && claim_slice()) {
		sum->counter += diff->counter;
		sum->enabled += diff->enabled;
		sum->running += diff->running;
	}
	return 0;
}

SEC("raw_tp/task_newtask")
int bperf_fork(struct bpf_raw_tracepoint_args *ctx)
{
	if (current_state())
		adopt(ctx->args[0]);
	return 0;
}

SEC("raw_tp/sched_process_exit")
int bperf_exit(void *ctx __attribute__((unused)))
{
	enum task_state *state = current_state();

	if (state)
		*state = TASK_EXITING;
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
