/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples the whole machine for ever, and keeps the last few intervals. It hands them out as small
 * recordings that have only the programs that matter, so the cost of an interval does not grow with
 * the number of idle ones, nor memory with time.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_WINDOW_H
#define PERF_BPF_CAPTURE_RECORD_WINDOW_H

#include "capture/record/recorder.h"

#define WINDOW_INTERVALS 16

struct kernel_table;
struct window;

/*
 * Of @opts it heeds the events, sampling, target, inventory and progs. If it @starts_early, the first
 * interval is short. Delete it even if this fails.
 */
int window__open(struct window **window, struct record_opts *opts, u64 interval_nsec,
		 bool starts_early);
void window__delete(struct window *window);

/* Readable when window__serve() has work. */
int window__fd(const struct window *window);

/* Returns 1 if an interval has ended, 0 if not, or an error. While @is_paused, none is kept. */
int window__serve(struct window *window, bool is_paused);

struct excerpt {
	bool is_whole; /* every interval, not just the last */
	bool with_idle; /* every program */
	u32 focus; /* this program, at any rate */
};

/* Adds a recording to the empty @out. Its kernel's names are in window__kernel_table(). */
int window__excerpt(struct window *window, const struct excerpt *excerpt, struct buf *out);
const struct kernel_table *window__kernel_table(const struct window *window);

/* All of the window, as a recording that stands alone. */
int window__save(struct window *window, const char *path);

enum prog_age {
	PROG_IS_SETTLED,
	PROG_IS_NEW, /* it was loaded in one of the last few intervals */
	PROG_IS_GONE,
};

enum prog_age window__age(const struct window *window, u32 prog_id);
u32 window__nr_progs(const struct window *window);
double window__seconds(const struct window *window);

#endif
