/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Run statistics: the kernel's count and time of every program's runs. It keeps them only while
 * someone asks, because they add two readings of the clock to each run of every program.
 *
 * Call run_stats__turn_on() and run_stats__turn_off() around each stretch of time to be counted, and
 * run_stats__read() for figures in between. They write facts, and a failure sticks in @out. Nothing
 * here prints, and the caller provides the locking.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_RUN_STATS_H
#define PERF_BPF_CAPTURE_INVENTORY_RUN_STATS_H

#include "capture/inventory/calibrator.h"
#include "env/facts.h"

struct run_counter {
	u32 id;
	int fd; /* or -1 */
	bool is_ours;
	bool is_for_calibration; /* ours or another recorder's; its runs are not reported */
	u64 active_at; /* when it was loaded, or last seen to have run; 0 for never */
	struct run_count count; /* at the last reading */
};

struct run_stats {
	int fd; /* the statistics are on until it is closed, however we end; or -1 */
	u64 read_at; /* the end of the time that has been accounted for */
	u64 idle_read_at, next_full_reading; /* idle programs are read less often */
	u32 slowdown; /* makes that so many times rarer still; set it after run_stats__init() */
	ARRAY(struct run_counter) counters; /* by id */
	u32 nr_held;

	struct calibrator calibrator;
	u64 added_psec; /* what statistics add to each run */
	u64 spent_nsec; /* what they have added to all runs so far */
};

#define NO_RUN_STATS ((struct run_stats){ .fd = -1, .calibrator.prog = -1 })

/* Fails if we may not turn them on. They are off when it returns. */
int run_stats__init(struct run_stats *stats);
void run_stats__deinit(struct run_stats *stats);

/* Unless @is_lasting, it leaves the kernel alone while no program but ours is loaded. */
void run_stats__turn_on(struct run_stats *stats, bool is_lasting, struct buf *out);
void run_stats__turn_off(struct run_stats *stats, struct buf *out);

/* While they are on: adds what has run since the last reading. */
void run_stats__read(struct run_stats *stats, struct buf *out);

/* While they are off: adds any runs that have been counted but not read. */
void run_stats__flush(struct run_stats *stats, struct buf *out);

/* Keeps a program that was just loaded from being freed before its runs are read. */
int run_stats__hold(struct run_stats *stats, u32 id);

#endif
