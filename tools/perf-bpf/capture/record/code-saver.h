/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies the kernel functions that samples pass through from /proc/kcore into a recording, so that
 * it can be annotated on any machine. Where the kernel refuses us that file, it does nothing.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_CODE_SAVER_H
#define PERF_BPF_CAPTURE_RECORD_CODE_SAVER_H

#include "capture/synth/kernel-functions.h"
#include "data/writer.h"
#include "symbol/kernel/kcore.h"

#define KERNEL_CODE_BUDGET (8 * MiB)

struct kernel_range {
	u64 start, size;
};

/* For one file. When zeroed, it is off. */
struct code_saver {
	struct kcore kcore;
	struct kernel_functions functions;
	u64 budget; /* the bytes that are left */
	bool has_warned;

	u64 *recent; /* addresses that need no second look */
	struct hash_index known; /* the functions that are or were queued, by their start */
	ARRAY(struct kernel_range) queue;
};

/* If it comes on, it takes what is in @functions. Returns 0 or -ENOMEM; deinit it either way. */
int code_saver__init(struct code_saver *saver, struct kernel_functions *functions, u64 budget);
void code_saver__deinit(struct code_saver *saver);

static inline bool code_saver__is_on(const struct code_saver *saver)
{
	return saver->recent;
}

/* Queues the functions in a sample's call chain, if it is on. Returns 0 or -ENOMEM. */
int code_saver__add(struct code_saver *saver, const struct event *event,
		    const struct perf_event_header *sample);

/* Writes a few of those, so that the rings never wait for long. */
int code_saver__write_some(struct code_saver *saver, struct writer *writer);
int code_saver__write_all(struct code_saver *saver, struct writer *writer);

#endif
