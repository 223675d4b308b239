/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Passes loads of programs from the side-band thread to the inventory, on a thread of its own. The
 * inventory reads /proc and takes locks, and the side-band thread would miss programs meanwhile.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_LOAD_QUEUE_H
#define PERF_BPF_CAPTURE_INVENTORY_LOAD_QUEUE_H

#include <pthread.h>

#include "capture/inventory/inventory.h"

/* load_queue__deinit() may be called on one that is all zeroes. */
struct load_queue {
	int pipe[2];
	bool has_pipe;
	struct inventory *inventory; /* NULL while there is no thread */
	pthread_t thread;
};

int load_queue__init(struct load_queue *queue);
void load_queue__deinit(struct load_queue *queue);

/* Waits until the previous inventory has had all that was queued. @inventory may be NULL. */
int load_queue__deliver_to(struct load_queue *queue, struct inventory *inventory);

/* For any thread. It never waits: if the queue is full, the load is dropped. */
void load_queue__add(void *queue, u32 prog_id, u32 pid);

#endif
