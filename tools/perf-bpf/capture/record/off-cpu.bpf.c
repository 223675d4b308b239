// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stacks are kept in the maps' values. A stack map would be smaller, but it drops a stack whose hash
 * collides with another's, and nothing could tell when to delete one.
 */
#include "capture/record/off-cpu-abi.h"

/* Stopped, traced, parked or dead: the states, besides running, that are no sleep. */
#define NOT_ASLEEP 0xcc

struct sched_entity {
	__u64 sum_exec_runtime;
} __attribute__((preserve_access_index));

struct task_struct___sched {
	struct sched_entity se;
	unsigned int __state;
	long state; /* before Linux 5.14 */
} __attribute__((preserve_access_index));

const volatile struct off_cpu_config config SEC(".rodata.config");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct off_cpu_state);
} off_cpu_state SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct off_cpu_slot);
} off_cpu_slots SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct off_cpu_sleep);
} off_cpu_scratch SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
	__uint(max_entries, OFF_CPU_MAX_CGROUPS);
	__type(key, __u32);
	__type(value, __u32);
} off_cpu_cgroups SEC(".maps");

/* By the kernel's tid. All three are preallocated, as the scheduler's locks are held. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, OFF_CPU_MAX_SLEEPERS);
	__type(key, __u64);
	__type(value, struct off_cpu_sleep);
} off_cpu_asleep SEC(".maps");

/* By a hash of the thread and the stack. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, OFF_CPU_MAX_SUMS);
	__type(key, __u64);
	__type(value, struct off_cpu_sleep);
} off_cpu_sums0 SEC(".maps"), off_cpu_sums1 SEC(".maps");

/* A thread that is being woken already has yet another state, but did go to sleep. */
static __always_inline bool goes_to_sleep(struct task_struct *task)
{
	struct task_struct___sched *both = (void *)task;
	__u32 state = bpf_core_field_exists(both->__state) ? BPF_CORE_READ(both, __state) :
							     BPF_CORE_READ(both, state);

	return state && !(state & NOT_ASLEEP);
}

static __always_inline __u64 runtime_of(__u64 task)
{
	return BPF_CORE_READ((struct task_struct___sched *)task, se.sum_exec_runtime);
}

static __always_inline bool is_in_cgroups(void)
{
	for (__u32 i = 0; i < config.nr_cgroups && i < OFF_CPU_MAX_CGROUPS; i++) {
		if (bpf_current_task_under_cgroup(&off_cpu_cgroups, i) == 1)
			return true;
	}
	return !config.nr_cgroups;
}

static __always_inline void begin_sleep(void *ctx, struct task_struct *task,
					struct off_cpu_slot *slot)
{
	struct follower_state follower = { .namespace = config.follower.namespace,
					   .level = config.follower.level };
	__u64 tid = (__u32)bpf_get_current_pid_tgid();
	struct off_cpu_sleep *sleep;
	long size;

	if (!goes_to_sleep(task) || !BPF_CORE_READ(task, mm) || !is_in_cgroups())
		return;
	sleep = bpf_map_lookup_elem(&off_cpu_scratch, &(__u32){ 0 });
	if (!sleep)
		return;

	sleep->start = bpf_ktime_get_ns();
	sleep->tid = our_tid(&follower, task);
	size = bpf_get_stack(ctx, sleep->stack, sizeof(sleep->stack), BPF_F_USER_STACK);
	if (!sleep->tid)
		return;

	sleep->depth = size > 0 ? (__u64)size / sizeof(__u64) : 0;
	sleep->task = (__u64)task;
	sleep->runtime = runtime_of(sleep->task);
	sleep->kernel_tid = tid;
	sleep->pid = our_tid(&follower, BPF_CORE_READ(task, group_leader));
	sleep->cpu = bpf_get_smp_processor_id();
	sleep->cgroup = bpf_get_current_cgroup_id();

	if (bpf_map_update_elem(&off_cpu_asleep, &tid, sleep, BPF_NOEXIST))
		slot->nr_dropped++;
}

static __always_inline __u64 hash_of(const struct off_cpu_sleep *sleep)
{
	__u64 hash = sleep->cgroup << 32 | sleep->kernel_tid;

	for (__u32 i = 0; i < OFF_CPU_MAX_DEPTH && i < sleep->depth; i++) {
		hash *= 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32 ^ sleep->stack[i];
	}
	return hash;
}

/* A thread runs on one CPU at a time, so nobody else changes its sums. */
static __always_inline bool add_to_sum(void *sums, __u64 key, const struct off_cpu_sleep *sleep)
{
	struct off_cpu_sleep *sum = bpf_map_lookup_elem(sums, &key);

	if (!sum)
		return !bpf_map_update_elem(sums, &key, sleep, BPF_NOEXIST);
	sum->nsec += sleep->nsec;
	sum->end = sleep->end;
	sum->cpu = sleep->cpu;
	return true;
}

static __always_inline void end_sleep(__u64 tid, struct off_cpu_slot *slot)
{
	struct off_cpu_sleep *sleep = bpf_map_lookup_elem(&off_cpu_asleep, &tid);
	volatile struct off_cpu_state *state = bpf_map_lookup_elem(&off_cpu_state, &(__u32){ 0 });
	__u64 key, ran;

	if (!sleep || !state)
		return;
	key = hash_of(sleep);
	ran = runtime_of(sleep->task) - sleep->runtime;

	__sync_fetch_and_add(&slot->sequence, 1);
	sleep->end = bpf_ktime_get_ns();
	sleep->nsec = sleep->end - sleep->start;
	sleep->nsec -= ran < sleep->nsec ? ran : sleep->nsec;
	if (state->active ? !add_to_sum(&off_cpu_sums1, key, sleep) :
			    !add_to_sum(&off_cpu_sums0, key, sleep))
		slot->nr_dropped++;
	bpf_map_delete_elem(&off_cpu_asleep, &tid);
	__sync_fetch_and_add(&slot->sequence, 1);
}

/*
 * The arguments are: whether it is a preemption, the thread that stops, and the one that starts.
 *
 * Some kernels do not call us when a CPU leaves its idle task. Such a sleep is ended when the thread
 * next stops, less the time that it has run since.
 */
SEC("raw_tp/sched_switch")
int perf_bpf_offcpu(struct bpf_raw_tracepoint_args *ctx)
{
	__u32 cpu = bpf_get_smp_processor_id(), tid = bpf_get_current_pid_tgid();
	struct off_cpu_slot *slot = bpf_map_lookup_elem(&off_cpu_slots, &cpu);
	struct task_struct *next = (void *)ctx->args[2];

	if (!slot)
		return 0;
	if (!is_ignored(tid)) {
		end_sleep(tid, slot);
		if (slot->is_watched && !(__u8)ctx->args[0])
			begin_sleep(ctx, (void *)ctx->args[1], slot);
	}
	end_sleep((__u32)BPF_CORE_READ(next, pid), slot);
	return 0;
}

/* For the recorder: the microseconds that a task has run, beyond the second argument. */
SEC("raw_tp")
int perf_bpf_ran(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 usec = (runtime_of(ctx->args[0]) - ctx->args[1]) / 1000;

	return usec < ~0U ? usec : ~0U;
}

/* The recorder runs this too. Its own clock will not do, as a time namespace may have shifted it. */
SEC("raw_tp")
int perf_bpf_swap(void)
{
	struct off_cpu_state *state = bpf_map_lookup_elem(&off_cpu_state, &(__u32){ 0 });

	if (state) {
		state->swap_time = bpf_ktime_get_ns();
		state->active = !state->active;
	}
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
