/* SPDX-License-Identifier: GPL-2.0-only */
/* The slowest runs of each timed program, from the samples that the timers took. */
#ifndef PERF_BPF_ANALYSIS_LATENCY_SLOW_RUNS_H
#define PERF_BPF_ANALYSIS_LATENCY_SLOW_RUNS_H

#include "analysis/profile/profile.h"
#include "env/latency.h"

/* What the profile must keep apart. */
#define SLOW_RUN_DETAILS (BY_CHAIN | BY_COMM | BY_PID | BY_TID | BY_CPU | BY_PAYLOAD | BY_ORIGIN)

/* Among the callers, where the kernel could not unwind its stack. */
#define LOST_FRAMES "..."

struct sampled_run {
	struct slow_run run;
	const struct stack *stack;
	ARRAY(const char *) callers; /* of the program, the innermost first */
	const char *cgroup; /* NULL if unknown */
};

/* They point into their profile. */
typedef ARRAY(struct sampled_run) sampled_runs;

/* Adds up to @most of program @id's, the slowest first. Returns 0 or -ENOMEM. */
int sampled_runs__find(sampled_runs *runs, const struct profile *profile, u32 id, u32 most);
void sampled_runs__deinit(sampled_runs *runs);

#endif
