/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts records by time. Each CPU's records are in order already, but the recorder stores one ring
 * after another, so this is a merge.
 */
#ifndef PERF_BPF_DATA_ORDER_H
#define PERF_BPF_DATA_ORDER_H

#include "base/array.h"
#include "format/event.h"

struct record_ref {
	const u8 *data;
	u64 when; /* its time, or in a recording without times, its position */
	const struct event *event; /* NULL unless it is a sample */
	u64 period; /* if not 0, it replaces the sample's own */
	u32 size : 18;
	u32 member : 14; /* the index of the event that it counts for, which may be in @event's group */
	u32 block_nr;
};

typedef ARRAY(struct record_ref) record_refs;

/* When zeroed, it is empty, and hands records on unsorted. */
struct order_queue {
	record_refs waiting;
	record_refs scratch;
	bool sorts;
};

void order_queue__deinit(struct order_queue *queue);

/* Moves those up to @limit to the end of @ready. Equal times keep their order. */
int order_queue__flush(struct order_queue *queue, u64 limit, record_refs *ready);

/* The earliest block that a waiting record is in, if that is before @block_nr. */
u32 order_queue__first_block(const struct order_queue *queue, u32 block_nr);

#endif
