/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts records by time. Each CPU's records are in order already, but the recorder stores one ring
 * after another, so this is a merge.
 */
#ifndef PERF_BPF_DATA_ORDER_H
#define PERF_BPF_DATA_ORDER_H

#include "base/heap.h"
#include "format/event.h"

struct record_ref {
	const u8 *data;
	u64 when; /* its time, or in a recording without times, its position */
	const struct event *event; /* NULL unless it is a sample */
	u64 period; /* if not 0, it replaces the sample's own */
	u32 size : 18;
	u32 member : 14; /* the index of the event that it counts for, which may be in @event's group */
	u32 serial; /* its position, which decides among records of the same time */
};

typedef ARRAY(struct record_ref) record_refs;

struct sorted_run {
	struct record_ref *at, *end;
};

/* When zeroed, it is empty, and hands records on unsorted. */
struct order_queue {
	record_refs waiting;
	bool sorts;

	/* Only for the merge. */
	ARRAY(struct sorted_run) runs;
	min_heap heads;
};

void order_queue__deinit(struct order_queue *queue);

/* Moves those up to @limit to the end of @ready. */
int order_queue__flush(struct order_queue *queue, u64 limit, record_refs *ready);

#endif
