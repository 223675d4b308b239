/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells a survey of loads, on a thread of its own. The survey reads /proc and takes locks, and the
 * side-band thread would miss programs meanwhile.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_GREETER_H
#define PERF_BPF_CAPTURE_INVENTORY_GREETER_H

#include <pthread.h>

#include "capture/inventory/survey.h"

struct greeter {
	int queue[2]; /* a pipe */
	struct survey *survey; /* NULL while there is no thread */
	pthread_t thread;
};

#define NO_GREETER ((struct greeter){ .queue = { -1, -1 } })

/* These print nothing. */
int greeter__init(struct greeter *greeter);
void greeter__deinit(struct greeter *greeter);

/* Returns once the survey before has heard of all that was queued. @survey may be NULL. */
int greeter__serve(struct greeter *greeter, struct survey *survey);

/* For any thread. It never waits: if the queue is full, the load goes untold. */
void greeter__queue(struct greeter *greeter, u32 prog_id, u32 pid);

#endif
