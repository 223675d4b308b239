/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring buffers through which the kernel hands over records, one for each CPU or thread. Map
 * them, poll @epoll, and then call rings__acknowledge(), rings__mark() and rings__drain(). For one thread at a
 * time.
 */
#ifndef PERF_BPF_CAPTURE_EVENT_RING_H
#define PERF_BPF_CAPTURE_EVENT_RING_H

#include "base/buf.h"
#include "capture/event/fds.h"

struct ring {
	struct perf_event_mmap_page *control;
	const u8 *data;
	u64 mark;
	int fd; /* the event that it was mapped through */
	u32 cpu;
	u32 tid; /* whose it is, if @cpu is ANY_CPU */
};

/* When zeroed, it is empty. */
struct rings {
	ARRAY(struct ring) all;
	size_t size; /* of each */
	bool may_have_filled; /* set by marking */
	u8 *scratch; /* for a record that wraps */

	int epoll; /* readable when a ring wants draining, or a thread has ended */
	size_t nr_alive; /* of the owners' descriptors: 0 once all their threads have ended */
};

/* @size is a power of two. Unless @insist, less will do if we may not lock that much memory. */
int rings__map(struct rings *rings, const struct event_fds *owners, size_t size, bool insist);
void rings__unmap(struct rings *rings);

/* Redirects the records of @fds into these rings. */
int rings__share(struct rings *rings, const struct event_fds *fds);

/* Call it when @epoll is readable, which it then no longer is. */
void rings__acknowledge(struct rings *rings);

/* @record lasts until the function returns. */
typedef int (*ring_record_fn)(void *ctx, const struct perf_event_header *record);

/*
 * Notes how far each ring is filled. rings__drain() stops there, so it ends even if the rings keep
 * filling.
 */
void rings__mark(struct rings *rings);
int rings__drain(struct rings *rings, ring_record_fn fn, void *ctx);

/*
 * For events that write backward. Their rings are never drained: the kernel overwrites the oldest
 * records. This adds to @records those that are new since the last call, each ring's oldest first.
 * If a ring has overwritten some of them, @wrapped is given the oldest that it still has.
 */
int rings__snapshot(struct rings *rings, struct buf *records, ring_record_fn wrapped, void *ctx);

#endif
