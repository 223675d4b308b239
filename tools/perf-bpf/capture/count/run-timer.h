/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Times every run of chosen programs, with fentry and fexit. All runs go into a histogram in the kernel,
 * and the slowest also become samples of a bpf-output event.
 */
#ifndef PERF_BPF_CAPTURE_COUNT_RUN_TIMER_H
#define PERF_BPF_CAPTURE_COUNT_RUN_TIMER_H

#include "base/parse.h"
#include "capture/count/run-timer-abi.h"
#include "capture/event/fds.h"

struct run_timers;

struct run_timer_opts {
	struct word_list selectors; /* as for --prog */
	u64 above_nsec; /* only longer runs are slow */
	u32 nr_slowest; /* up to MAX_SLOWEST */
};

/* Attaches to each program, or says why one cannot be timed. Delete @timers even if this fails. */
int run_timers__new(struct run_timers **timers, const struct run_timer_opts *opts);
void run_timers__delete(struct run_timers *timers);

/* Sends the slow runs to the event with that index. */
int run_timers__connect(struct run_timers *timers, const struct event_fds *fds, u32 event);

/* Only the runs that end while they are on count. */
int run_timers__switch(struct run_timers *timers, bool is_on);

/* Detaches them. The result belongs to @timers. */
int run_timers__finish(struct run_timers *timers, const struct latencies **result);

#endif
