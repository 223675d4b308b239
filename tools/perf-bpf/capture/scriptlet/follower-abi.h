/* SPDX-License-Identifier: GPL-2.0-only */
/* What follower.c shares with its BPF programs, and they with others. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_FOLLOWER_ABI_H
#define PERF_BPF_CAPTURE_SCRIPTLET_FOLLOWER_ABI_H

#include "format/scriptlet-abi.h"

struct follower_state {
	/* Our pid namespace. The lister fills these in, and they stay 0 for the first namespace. */
	__u64 namespace;
	__u32 level;

	__u32 exec_tid; /* the thread that becomes a target with its exec, or 0 */

	/*
	 * Whether a new thread or process inherits its creator's bit. If not, it gets the default
	 * below.
	 */
	__u8 threads_inherit, processes_inherit;
	__u8 ignores_others;
};

struct follower_thread {
	__u32 kernel_tid;
	__u32 tid, pid; /* in our namespace */
};

#ifdef __bpf__
#include "capture/bpf/kernel-types.bpf.h"

struct thread_bitmap {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, PERF_BPF_TID_WORDS);
	__type(key, __u32);
	__type(value, __u64);
};

/*
 * Indexed by tid in the initial namespace. The follower's map replaces any other object's map of
 * this name.
 */
struct thread_bitmap __bpf_ignored__ SEC(".maps");

static __always_inline bool is_ignored(__u32 tid)
{
	const __u64 *word = bpf_map_lookup_elem(&__bpf_ignored__, &(__u32){ tid / 64 });

	return !word || *word >> tid % 64 & 1;
}

static __always_inline struct upid *upid_at(struct pid *pid, __u32 level)
{
	return (void *)pid + bpf_core_field_offset(pid->numbers) +
	       level * bpf_core_type_size(struct upid);
}

/* 0 if it is outside our namespace. */
static __always_inline __u32 our_tid(const struct follower_state *state, struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	struct upid *upid = upid_at(pid, state->level);

	if (state->level && (BPF_CORE_READ(pid, level) < state->level ||
			     (__u64)BPF_CORE_READ(upid, ns) != state->namespace))
		return 0;
	return BPF_CORE_READ(upid, nr);
}
#endif

#endif
