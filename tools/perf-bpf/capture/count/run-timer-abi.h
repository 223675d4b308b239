/* SPDX-License-Identifier: GPL-2.0-only */
/* What passes between run-timer.c and its BPF programs. */
#ifndef PERF_BPF_CAPTURE_COUNT_RUN_TIMER_ABI_H
#define PERF_BPF_CAPTURE_COUNT_RUN_TIMER_ABI_H

#include "env/latency.h"

#define MAX_SLOWEST 1000

struct timer_config {
	__u64 overhead_nsec, above_nsec;
	__u64 prog_addr; /* of its JIT code; 0 if unknown */
	__u32 prog_id, nr_slowest;
};

/* The length of its packet tells the program in stand-in.bpf.c what to do. */
enum stand_in_task {
	STAND_IN_RETURNS = 64,
	STAND_IN_CALLS_ITSELF = 128, /* and returns how often it ran */
};

/* The kernel allows 33 tail calls in a row. The stand-in stops itself after this many. */
#define TOO_MANY_CALLS 100

#endif
