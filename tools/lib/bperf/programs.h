/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* What the BPF programs share with each other and with their loaders. */
#ifndef LIBBPERF_PROGRAMS_H
#define LIBBPERF_PROGRAMS_H

#include <linux/types.h>

enum follower_scope {
	SCOPE_MACHINE,
	SCOPE_CGROUP,
	SCOPE_TASKS,
};

struct follower_config {
	__u64 pid_ns_dev, pid_ns_ino; /* 0 in the first pid namespace */
	__u32 scope;
	__u16 counts_switches;
	__u16 starts_on_exec;
};

#ifdef __bpf__
/* The events stay open for as long as the map lives, whoever opened them. */
#define EVENT_PER_CPU(name)                                  \
	struct {                                             \
		__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); \
		__uint(map_flags, BPF_F_PRESERVE_ELEMS);     \
		__uint(key_size, sizeof(__u32));             \
		__uint(value_size, sizeof(int));             \
	} name SEC(".maps")

#define READING_PER_CPU(name)                               \
	struct {                                            \
		__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);    \
		__uint(max_entries, 1);                     \
		__type(key, __u32);                         \
		__type(value, struct bpf_perf_event_value); \
	} name SEC(".maps")

static __always_inline void *only_entry(void *array)
{
	__u32 index = 0;

	return bpf_map_lookup_elem(array, &index);
}

static __always_inline int read_event(void *events, struct bpf_perf_event_value *value)
{
	return !bpf_perf_event_read_value(events, BPF_F_CURRENT_CPU, value, sizeof(*value));
}

static __always_inline void subtract(struct bpf_perf_event_value *diff,
				     const struct bpf_perf_event_value *now,
				     const struct bpf_perf_event_value *then)
{
	diff->counter = now->counter - then->counter;
	diff->enabled = now->enabled - then->enabled;
	diff->running = now->running - then->running;
}
#endif

#endif
