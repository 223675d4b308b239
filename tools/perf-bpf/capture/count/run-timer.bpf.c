// SPDX-License-Identifier: GPL-2.0-only
/*
 * A run stays on its CPU, but it may be interrupted or preempted by other runs of the same program, which
 * then end in any order. So we know a run by the address of our context. That is in the trampoline's
 * stack frame, and so is the same at the entry and the exit, and differs among the runs under way.
 *
 * The kernel never runs one of these twice at once on a CPU, so they need no atomic operations.
 */
#include "capture/bpf/kernel-types.bpf.h"
#include "capture/count/run-timer-abi.h"

#define NR_PLACES_LOG2 8
#define NR_PLACES (1 << NR_PLACES_LOG2)
#define NR_TRIES 8

/* Of a trampoline above our context, and of the instructions with which a program calls it. */
#define MAX_FRAME_WORDS 16
#define MAX_ENTRY_SIZE 16

const volatile struct timer_config config;
volatile __u32 is_on;

struct run {
	__u64 key; /* 0 if the place is free */
	__u64 started_at;
	__u32 nr_switches;
};

struct cpu_state {
	__u64 entry_key, exit_key; /* see key_of() */
	volatile __u32 is_entering;
	struct run runs[NR_PLACES];

	/* The times of this CPU's slowest runs, and the index of the shortest of them. */
	__u64 slowest[MAX_SLOWEST];
	__u32 shortest;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct cpu_state);
} states SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct run_times);
} times SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(int));
} slow_runs SEC(".maps");

static __always_inline void *of_this_cpu(void *map)
{
	return bpf_map_lookup_elem(map, &(__u32){ 0 });
}

/*
 * Passing through a map turns a pointer into a number. Each of our programs has a @word of its own for that,
 * since they can interrupt each other.
 */
static __always_inline __u64 key_of(void *ctx, volatile __u64 *word)
{
	*(void *volatile *)word = ctx;
	return *word;
}

static __always_inline struct run *place_of(struct cpu_state *state, __u64 key, __u32 try)
{
	__u32 first = key * 0x9e3779b97f4a7c15ULL >> (64 - NR_PLACES_LOG2);

	return &state->runs[(first + try) % NR_PLACES];
}

static __always_inline __u32 count_switches(void)
{
	struct task_struct *task = bpf_get_current_task_btf();

	return task->nvcsw + task->nivcsw;
}

/* If all its places are taken, it takes that of the oldest run, which has probably lost its exit. */
static __always_inline struct run *find_room(struct cpu_state *state, __u64 key)
{
	struct run *oldest = place_of(state, key, 0);

	for (__u32 try = 0; try < NR_TRIES; try++) {
		struct run *run = place_of(state, key, try);

		if (!run->key || run->key == key)
			return run;
		if (run->started_at < oldest->started_at)
			oldest = run;
	}
	return oldest;
}

SEC("fentry")
int perf_bpf_enter(void *ctx)
{
	struct cpu_state *state = of_this_cpu(&states);
	struct run *run;
	__u64 key;

	if (!state)
		return 0;
	state->is_entering = true;
	key = key_of(ctx, &state->entry_key);
	run = find_room(state, key);
	run->key = key;
	run->nr_switches = count_switches();
	run->started_at = bpf_ktime_get_ns();
	barrier();
	state->is_entering = false;
	return 0;
}

static __always_inline struct run *find_run(struct cpu_state *state, __u64 key)
{
	for (__u32 try = 0; try < NR_TRIES; try++) {
		if (place_of(state, key, try)->key == key)
			return place_of(state, key, try);
	}
	return NULL;
}

/* The inverse of time_bucket__start(). It is global, so that its branches are verified once. */
__noinline int perf_bpf_bucket(__u64 nsec)
{
	__u32 shift = 0;

	if (nsec < BUCKETS_PER_DOUBLING)
		return nsec;
	for (__u32 step = 32; step; step /= 2) {
		if (nsec >> (shift + step) >= BUCKETS_PER_DOUBLING)
			shift += step;
	}
	return shift * BUCKETS_PER_DOUBLING + (nsec >> shift);
}

static __always_inline void add_time(struct run_times *sum, __u64 nsec)
{
	__u64 bucket = (__u32)perf_bpf_bucket(nsec);

	sum->buckets[bucket < NR_TIME_BUCKETS ? bucket : NR_TIME_BUCKETS - 1]++;
	sum->runs++;
	sum->sum_nsec += nsec;
	sum->nr_above += nsec > config.above_nsec;
	if (nsec > sum->max_nsec)
		sum->max_nsec = nsec;
}

/* Whether the run is among this CPU's slowest so far. Ever fewer are, so few samples are taken. */
__noinline int perf_bpf_is_slow(__u64 nsec)
{
	struct cpu_state *state = of_this_cpu(&states);
	__u64 shortest = state ? state->shortest : MAX_SLOWEST;

	if (shortest >= MAX_SLOWEST || nsec <= state->slowest[shortest])
		return false;
	state->slowest[shortest] = nsec;

	for (__u32 i = 0; i < MAX_SLOWEST && i < config.nr_slowest; i++) {
		if (state->slowest[i] < nsec) {
			nsec = state->slowest[i];
			state->shortest = i;
		}
	}
	return true;
}

/*
 * The trampoline is called before the program has made its frame. On x86, an unwinder that uses frame
 * pointers then skips the program's caller, and ORC stops altogether. But on the stack, that caller's
 * return address comes right after the trampoline's, which points just into the program.
 */
__noinline __u64 perf_bpf_caller(__u64 ctx)
{
#pragma nounroll
	for (int i = 0; config.prog_addr && i < MAX_FRAME_WORDS; i++) {
		if ((__u64)pointer_at((void *)ctx, i) - config.prog_addr - 1 < MAX_ENTRY_SIZE)
			return (__u64)pointer_at((void *)ctx, i + 1);
	}
	return 0;
}

SEC("fexit")
int perf_bpf_leave(void *ctx)
{
	struct slow_run slow = { .ended_at = bpf_ktime_get_ns(), .prog_id = config.prog_id };
	struct cpu_state *state = of_this_cpu(&states);
	struct run_times *sum = of_this_cpu(&times);
	struct run *run;

	if (!state || !sum)
		return 0;
	run = find_run(state, key_of(ctx, &state->exit_key));

	/* With the entry held up, this run's was skipped. What we found is of one that lost its exit. */
	if (run && state->is_entering)
		run->key = 0;
	if (!run || state->is_entering) {
		sum->nr_missed += is_on;
		return 0;
	}
	slow.nsec = slow.ended_at - run->started_at;
	slow.nsec = slow.nsec > config.overhead_nsec ? slow.nsec - config.overhead_nsec : 0;
	slow.nr_switches = count_switches() - run->nr_switches;

	/* Only now may an interrupt's run have the place. */
	barrier();
	run->key = 0;
	if (!is_on)
		return 0;

	add_time(sum, slow.nsec);
	if (!config.nr_slowest || slow.nsec <= config.above_nsec || !perf_bpf_is_slow(slow.nsec))
		return 0;
	slow.caller = perf_bpf_caller(state->exit_key);
	bpf_perf_event_output(ctx, &slow_runs, BPF_F_CURRENT_CPU, &slow, sizeof(slow));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
