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
	__u32 counts_switches;
};

#ifdef __bpf__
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
#endif

#endif
