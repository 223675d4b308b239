/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the window share. Not for use outside capture/window*.c. */
#ifndef PERF_BPF_CAPTURE_RECORD_WINDOW_STATE_H
#define PERF_BPF_CAPTURE_RECORD_WINDOW_STATE_H

#include "capture/event/ring.h"
#include "capture/record/residents.h"
#include "capture/record/window.h"
#include "capture/synth/kernel-symbols.h"
#include "symbol/kernel-table.h"

/* For how many intervals a program counts as new. */
#define NEW_INTERVALS 3

struct interval {
	u64 number; /* from 1 */
	u64 nsec;
	u64 first_time, last_time; /* of its samples */
	struct buf in_bpf, elsewhere; /* records */
	struct buf runs; /* entries of facts */
};

struct window {
	struct record_opts *opts;
	struct target target;
	struct event_fds fds;
	struct rings rings;
	struct bpf_watch *watch;
	struct inventory *inventory;
	int timer, epoll;

	struct perf_env env; /* the events, the host, the residents' code and the facts */
	struct residents residents;
	size_t nr_facts; /* when they were last sifted */
	struct kernel_symbols symbols;
	struct kernel_table kernel_table;
	struct buf kernel_records;

	struct interval current;
	struct interval kept[WINDOW_INTERVALS]; /* the oldest first */
	size_t nr_kept;
};

/* Ends an interval of run statistics, and brings the other facts up to date. */
int window__take_facts(struct window *window);

/* Adds the entries that say what is known of @prog and its maps, but for its runs. */
void window__write_facts(const struct window *window, const struct prog *prog, struct buf *out);

#endif
