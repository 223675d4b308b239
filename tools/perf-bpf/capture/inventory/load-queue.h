/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells an inventory of loads, on a thread of its own. The inventory reads /proc and takes locks, and the
 * side-band thread would miss programs meanwhile.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_LOAD_QUEUE_H
#define PERF_BPF_CAPTURE_INVENTORY_LOAD_QUEUE_H

#include <pthread.h>

#include "capture/inventory/inventory.h"

struct load_queue {
	int pipe[2];
	struct inventory *inventory; /* NULL while there is no thread */
	pthread_t thread;
};

#define NO_LOAD_QUEUE ((struct load_queue){ .pipe = { -1, -1 } })

/* These print nothing. */
int load_queue__init(struct load_queue *queue);
void load_queue__deinit(struct load_queue *queue);

/* Returns once the inventory before has heard of all that was queued. @inventory may be NULL. */
int load_queue__deliver_to(struct load_queue *queue, struct inventory *inventory);

/* For any thread. It never waits: if the queue is full, the load goes untold. */
void load_queue__add(struct load_queue *queue, u32 prog_id, u32 pid);

#endif
