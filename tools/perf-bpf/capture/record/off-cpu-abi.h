/* SPDX-License-Identifier: GPL-2.0-only */
/* What off-cpu.c shares with its BPF programs. Times are by the kernel's CLOCK_MONOTONIC. */
#ifndef PERF_BPF_CAPTURE_RECORD_OFF_CPU_ABI_H
#define PERF_BPF_CAPTURE_RECORD_OFF_CPU_ABI_H

#include "capture/scriptlet/follower-abi.h"

#define OFF_CPU_MAX_DEPTH 127
#define OFF_CPU_MAX_SLEEPERS 16384
#define OFF_CPU_MAX_SUMS 8192 /* between two drains */
#define OFF_CPU_MAX_CGROUPS 16

struct off_cpu_config {
	struct follower_state follower; /* for its pid namespace */
	__u32 nr_cgroups;
};

/* One sleep that has not ended, or the sum of a thread's sleeps with one stack. */
struct off_cpu_sleep {
	__u64 start; /* of the first */
	__u64 end; /* of the last */
	__u64 nsec;
	__u64 cgroup;
	__u64 task, runtime; /* its task_struct, and how long it had run before the sleep */
	__u32 kernel_tid, pid, tid, cpu;
	__u64 depth;
	__u64 stack[OFF_CPU_MAX_DEPTH];
};

/* A cache line for each CPU. */
struct off_cpu_slot {
	__u64 sequence; /* odd while a sum is being changed */
	__u64 nr_dropped;
	__u64 is_watched;
	__u64 padding[5];
};

struct off_cpu_state {
	__u64 active; /* which of the two maps of sums is being added to */
	__u64 swap_time;
};

#endif
