// SPDX-License-Identifier: GPL-2.0-only
/* These run inside other maps' operations and locks, so they use only arrays, which have no locks. */
#include <asm-generic/errno.h>

#include "capture/bpf/kernel-types.bpf.h"
#include "capture/inventory/map-probes-abi.h"

/* The tracepoint's flags for a spin lock, as opposed to a lock that sleeps. */
#define LCB_F_SPIN 1

const volatile struct probes_config config;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct probed_range);
} ranges SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct probe_counts);
} counts SEC(".maps");

struct wait {
	__u64 lock, since;
	__u32 counts;
};

/* A map's locks are taken with interrupts off, so a CPU waits for one at a time. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct wait);
} waits SEC(".maps");

/* @index + @step if that range starts at or before @address. Global, so that it is verified once. */
__noinline int perf_bpf_advance(__u32 index, __u32 step, __u64 address)
{
	const struct probed_range *range = bpf_map_lookup_elem(&ranges, &(__u32){ index + step });

	return range && range->start <= address ? index + step : index;
}

/* The index of this CPU's counts for the map that has @address, or -1. */
__noinline int perf_bpf_find(__u64 address)
{
	const struct probed_range *range;
	__u32 index = 0;

	for (__u32 step = 1 << (MAX_PROBED_RANGES_LOG2 - 1); step; step >>= 1) {
		if (step < config.nr_ranges)
			index = perf_bpf_advance(index, step, address);
	}
	range = bpf_map_lookup_elem(&ranges, &index);
	if (!range || address < range->start || address >= range->end)
		return -1;
	return bpf_get_smp_processor_id() % NR_COUNT_COPIES * config.nr_maps + range->map;
}

static __always_inline struct probe_counts *counts_at(__u32 index)
{
	return bpf_map_lookup_elem(&counts, &index);
}

/* To the verifier, an argument of the probed function is a pointer. */
static __always_inline struct probe_counts *counts_of(__u64 argument)
{
	return counts_at(perf_bpf_find((__u64)as_number((void *)argument)));
}

static __always_inline int count_failure(__u64 map)
{
	struct probe_counts *of_map = counts_of(map);

	if (of_map)
		__sync_fetch_and_add(&of_map->failures, 1);
	return 0;
}

/* EEXIST and ENOENT are answers that the caller has asked for, and EINVAL is its own mistake. */
static __always_inline int check_update(__u64 map, int result)
{
	if (result >= 0 || result == -EEXIST || result == -ENOENT || result == -EINVAL)
		return 0;
	return count_failure(map);
}

/* The first argument is the map, and the result follows the last. */
#define PROBE_UPDATE(name, function, nr_args)                \
	SEC("fexit/" function) int name(const __u64 *args)   \
	{                                                    \
		return check_update(args[0], args[nr_args]); \
	}

PROBE_UPDATE(perf_bpf_hash, "htab_map_update_elem", 4)
PROBE_UPDATE(perf_bpf_percpu, "htab_percpu_map_update_elem", 4)
PROBE_UPDATE(perf_bpf_trie, "trie_update_elem", 4)
PROBE_UPDATE(perf_bpf_push, "queue_stack_map_push_elem", 3)

SEC("fexit/__bpf_ringbuf_reserve")
int perf_bpf_ring(const __u64 *args)
{
	return args[2] ? 0 : count_failure(args[0]);
}

SEC("fexit/htab_lru_map_delete_node")
int perf_bpf_evict(const __u64 *args)
{
	struct probe_counts *of_map = (__u8)args[2] ? counts_of(args[0]) : NULL;

	if (of_map)
		__sync_fetch_and_add(&of_map->evictions, 1);
	return 0;
}

/* The search is done here, while the CPU has to wait anyway, and not when it holds the lock. */
SEC("raw_tp/contention_begin")
int perf_bpf_wait(const __u64 *args)
{
	struct wait *wait = bpf_map_lookup_elem(&waits, &(__u32){ 0 });
	int index = args[1] == LCB_F_SPIN ? perf_bpf_find(args[0]) : -1;

	if (wait && index >= 0)
		*wait = (struct wait){ args[0], bpf_ktime_get_ns(), index };
	return 0;
}

SEC("raw_tp/contention_end")
int perf_bpf_waited(const __u64 *args)
{
	struct wait *wait = bpf_map_lookup_elem(&waits, &(__u32){ 0 });
	struct probe_counts *of_map;

	if (!wait || wait->lock != args[0])
		return 0;
	wait->lock = 0;
	of_map = counts_at(wait->counts);
	if (of_map)
		__sync_fetch_and_add(&of_map->lock_nsec, bpf_ktime_get_ns() - wait->since);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
