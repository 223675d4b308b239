/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts how often the verifier visited each instruction, from its log at level 2. That log can run to
 * gigabytes, and the kernel wants one buffer for it. So the buffer is only address space: while one thread
 * loads the program, another calls verifier_log__follow(), which reads behind the kernel and gives the
 * pages back. Nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_LOAD_VERIFIER_LOG_H
#define PERF_BPF_CAPTURE_LOAD_VERIFIER_LOG_H

#include "base/array.h"
#include "base/buf.h"

/* The bits of a log level. */
#define LOG_EVERY_INSN 2
#define LOG_STATISTICS 4

/* When zeroed, it is closed. */
struct verifier_log {
	char *text; /* for the kernel */
	size_t size;
	u32 level;

	ARRAY(u32) visits; /* by slot of the program as it was given to the kernel */
	u64 nr_visits;
	u32 last_slot;
	bool is_cut; /* it did not fit */
	struct buf last_words; /* the lines after the last instruction */

	/* Private. */
	size_t read_at, dropped_at;
	bool has_begun;
	int err;
};

/* @size is at most 1 GiB; less is taken if there is no room for it. Returns 0 or -ENOMEM. */
int verifier_log__open(struct verifier_log *log, size_t size);
void verifier_log__close(struct verifier_log *log);

/* Reads what the kernel is done with. Returns whether there was any. */
bool verifier_log__follow(struct verifier_log *log);

/* Reads the rest, once the load has returned. Returns 0 or -ENOMEM. */
int verifier_log__finish(struct verifier_log *log);

#endif
