/* SPDX-License-Identifier: GPL-2.0-only */
/* The thread that copies files into the cache, so that the recorder never waits for a disk. */
#ifndef PERF_BPF_CAPTURE_FILES_COPY_QUEUE_H
#define PERF_BPF_CAPTURE_FILES_COPY_QUEUE_H

#include "capture/files/copy.h"

struct copy_queue;

/* @limit is the most that our part of the cache may hold. NULL when out of memory. */
struct copy_queue *copy_queue__new(u64 limit);

/* Waits a little for what is left, and warns if a file that the report will miss was not saved. */
void copy_queue__delete(struct copy_queue *queue);

/* Each job holds descriptors, and with them mounts, so only a few may wait. */
bool copy_queue__has_room(struct copy_queue *queue);

/* Takes @job. */
int copy_queue__add(struct copy_queue *queue, struct copy_job *job);

#endif
