/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sink for the capture engine that keeps the last few intervals in memory, for as long as it runs.
 * It hands them out as small recordings, which are read like any other. These hold only the programs
 * that matter, so the cost of an interval does not grow with the number of idle ones.
 *
 * Poll window__fd(), call window__serve() when it is readable, and take a window__excerpt() when that
 * says that an interval has ended. Everything is for one thread.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_WINDOW_H
#define PERF_BPF_CAPTURE_RECORD_WINDOW_H

#include "capture/record/engine.h"

#define WINDOW_INTERVALS 16

struct kernel_table;
struct window;

struct window_opts {
	struct engine_opts engine;
	struct word_list progs; /* excerpts have these even while they are idle */
	u64 interval_nsec;
	bool starts_early; /* the first interval is short, so that a screen is soon filled */
	bool saves_kernel_code; /* in window__save(); never for a file that goes to other people */

	/* Excerpts can name user code, and bill nobody. Such a window must not be paused or saved. */
	bool follows_tasks;

	/*
	 * With these, the window is always on: it keeps so much time and memory, compressed, rather than
	 * WINDOW_INTERVALS. Only window__end_interval() ends an interval, and @interval_nsec is how often
	 * the rings are drained.
	 */
	u64 keep_nsec, keep_bytes;
};

/* Starts sampling. @opts must outlive @window. Delete it even if this fails. */
int window__open(struct window **window, struct window_opts *opts);
void window__delete(struct window *window);

/* Readable when window__serve() has work. */
int window__fd(const struct window *window);

/* Returns 1 if an interval has ended, 0 if not, or an error. While @is_paused, none is kept. */
int window__serve(struct window *window, bool is_paused);

/* Ends the current interval now. Returns 0 or an error. */
int window__end_interval(struct window *window);

/* The number of the current interval. */
u64 window__interval(const struct window *window);

/* When zeroed, it is the last interval, with the programs that were active in the window. */
struct excerpt {
	bool is_whole; /* every interval, not just the last */
	u64 since; /* or those from this number on, as far as they are kept */
	bool with_idle; /* every program, not just the active ones */
	u32 focus; /* the id of a program to include even if it is idle */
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

/* How many programs are loaded now. */
u32 window__nr_progs(const struct window *window);

/* The programs that are loaded or were lately, with their BTF and facts. It changes as the window runs. */
const struct perf_env *window__env(const struct window *window);

/* Fills in the empty @facts with every map that exists, and its use in the last 10 to 20 seconds. */
int window__read_maps(const struct window *window, struct facts *facts);

/* How many records the rings have had no room for, since the window was opened. */
u64 window__nr_lost(const struct window *window);

struct sample_counts {
	u64 all, in_kernel, exact;
	u64 lost; /* records of any kind */
	u64 nsec;
};

/* Those of the last interval. */
struct sample_counts window__counts(const struct window *window);

/* Whether all the threads that it was to sample have ended. */
bool window__target_has_ended(const struct window *window);

/* How far back the window goes. */
double window__seconds(const struct window *window);

#endif
