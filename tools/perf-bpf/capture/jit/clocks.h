/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Compares the clock of samples with those that JIT runtimes use. No system call reads the first, and
 * it drifts from CLOCK_MONOTONIC. So we sample a page fault of our own, between readings of the others.
 */
#ifndef PERF_BPF_CAPTURE_JIT_CLOCKS_H
#define PERF_BPF_CAPTURE_JIT_CLOCKS_H

#include <linux/perf_event.h>

#include "capture/event/sample-fields.h"
#include "env/jit-parts.h"

/* When zeroed, it is ready. It belongs to the thread that reads it first. */
struct clock_probe {
	struct sample_clock clock; /* that of the samples; set it before the first reading */
	bool has_tried;
	struct perf_event_mmap_page *ring; /* NULL if the kernel refused */
	char *page; /* to fault on */
	struct jit_clocks first, last;
};

void clock_probe__deinit(struct clock_probe *probe);

/* Right to a few microseconds. All zeroes if the clocks cannot be compared. */
struct jit_clocks clock_probe__read(struct clock_probe *probe);

#endif
