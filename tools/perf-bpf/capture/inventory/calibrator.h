/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures what run statistics add to a program's run, by test-running a small program of our own.
 * The cost changes with the CPU's speed and load, so measure again whenever the statistics are read.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_CALIBRATOR_H
#define PERF_BPF_CAPTURE_INVENTORY_CALIBRATOR_H

#include "capture/bpf/copier.h"

#define CALIBRATION_PROG_NAME OUR_PROG_PREFIX "clock"

struct calibrator {
	int prog; /* negative if it could not be loaded */
	u64 bare_psec; /* how long a test run takes without statistics; 0 if unknown */
};

/* Picoseconds for each run. */
struct stats_cost {
	u64 counted_psec; /* that the kernel reports as the program's, but are the clock's */
	u64 added_psec; /* in all */
};

/* Call it before turning the statistics on. If it fails, so does every calibrator__measure(). */
void calibrator__init(struct calibrator *calibrator);
void calibrator__deinit(struct calibrator *calibrator);

/* The statistics must be on. It takes about a quarter of a millisecond. */
bool calibrator__measure(const struct calibrator *calibrator, struct stats_cost *cost);

#endif
