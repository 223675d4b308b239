/* SPDX-License-Identifier: GPL-2.0-only */
/* The system's clocks, in nanoseconds. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_CLOCK_H
#define PERF_BPF_CAPTURE_SYSTEM_CLOCK_H

#include <time.h>

#include "base/types.h"

static inline u64 clock_nsec(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline u64 now_nsec(void)
{
	return clock_nsec(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_of(u64 nsec)
{
	return (struct timespec){ nsec / NSEC_PER_SEC, nsec % NSEC_PER_SEC };
}

#endif
