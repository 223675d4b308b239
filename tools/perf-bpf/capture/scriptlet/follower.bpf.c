// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread's bit is set when it is created, and stays after it exits. So there is no table that can
 * overflow, and the bit is still right when the thread's last samples are read.
 */
#include "capture/scriptlet/follower-abi.h"

/* Programs know a thread by the kernel's id, but samples have the one in our pid namespace. */
struct thread_bitmap ignored_here SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct follower_state);
} follower_state SEC(".maps");

static __always_inline struct follower_state *get_state(void)
{
	return bpf_map_lookup_elem(&follower_state, &(__u32){ 0 });
}

/* Each bit has only one writer, so an atomic add can flip it. Older kernels have no atomic or. */
static __always_inline void set_bit(void *map, __u32 tid, bool value)
{
	__u64 *word = bpf_map_lookup_elem(map, &(__u32){ tid / 64 });
	__u64 bit = 1ULL << tid % 64;

	if (word && !!(*word & bit) != value)
		__sync_fetch_and_add(word, value ? bit : -bit);
}

static __always_inline void mark(const struct follower_state *state, struct task_struct *task,
				 bool ignored)
{
	__u32 tid = our_tid(state, task);

	set_bit(&__bpf_ignored__, BPF_CORE_READ(task, pid), ignored);
	if (tid)
		set_bit(&ignored_here, tid, ignored);
}

SEC("raw_tp/task_newtask")
int perf_bpf_fork(struct bpf_raw_tracepoint_args *ctx)
{
	const struct follower_state *state = get_state();
	struct task_struct *child = (void *)ctx->args[0];
	__u64 parent = bpf_get_current_pid_tgid();
	bool inherits;

	if (!state)
		return 0;
	inherits = (__u32)BPF_CORE_READ(child, tgid) == parent >> 32 ? state->threads_inherit :
								       state->processes_inherit;
	mark(state, child, inherits ? is_ignored(parent) : state->ignores_others);
	return 0;
}

/* A thread that execs takes over the id of its process. */
SEC("raw_tp/sched_process_exec")
int perf_bpf_exec(struct bpf_raw_tracepoint_args *ctx)
{
	struct follower_state *state = get_state();
	__u32 old_tid = ctx->args[1];

	if (!state)
		return 0;
	mark(state, (void *)ctx->args[0], old_tid != state->exec_tid && is_ignored(old_tid));
	if (old_tid == state->exec_tid)
		state->exec_tid = 0;
	return 0;
}

/* It runs in the thread that reads it, and sees the threads of that one's pid namespace. */
SEC("iter/task")
int perf_bpf_tids(struct bpf_iter__task *ctx)
{
	struct task_struct *reader = (void *)bpf_get_current_task(), *task = ctx->task;
	struct pid *pid = BPF_CORE_READ(reader, thread_pid);
	struct follower_state *state = get_state();
	struct follower_thread thread;
	struct upid *upid;

	if (!state || !task)
		return 0;
	state->level = BPF_CORE_READ(pid, level);
	upid = upid_at(pid, state->level);
	state->namespace = (__u64)BPF_CORE_READ(upid, ns);

	thread.kernel_tid = task->pid;
	thread.tid = our_tid(state, task);
	thread.pid = our_tid(state, task->group_leader);
	bpf_seq_write(ctx->meta->seq, &thread, sizeof(thread));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
