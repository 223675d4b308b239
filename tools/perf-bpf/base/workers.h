/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pool of threads. workers__run() calls a function for each task number, on all threads, and
 * returns when all are done. The calling thread takes part, as worker 0.
 */
#ifndef PERF_BPF_BASE_WORKERS_H
#define PERF_BPF_BASE_WORKERS_H

#include "base/types.h"

#define MAX_WORKERS 64

struct workers;

/* Tasks start in order. After one has failed, no more start. */
typedef int (*task_fn)(void *ctx, size_t task, unsigned int worker);

/* @wanted is 0 to suit the machine. Makes do with fewer threads if it must. */
struct workers *workers__new(unsigned int wanted);
void workers__delete(struct workers *workers);

/* Returns when all tasks have ended, with the first error. */
int workers__run(struct workers *workers, size_t nr_tasks, task_fn fn, void *ctx);

/*
 * Likewise, but each task has two parts, on one thread. The commits run one at a time and in the order
 * of the tasks, so what they build needs no lock, and is the same for any number of threads.
 */
int workers__run_in_order(struct workers *workers, size_t nr_tasks, task_fn visit, task_fn commit,
			  void *ctx);

/* The items of one task, when each takes the same number but for the last. */
struct task_items {
	size_t first, end;
};

static inline size_t nr_tasks_for(size_t nr_items, size_t each)
{
	return round_up(nr_items, each) / each;
}

static inline struct task_items items_of_task(size_t nr_items, size_t each, size_t task)
{
	return (struct task_items){ min(task * each, nr_items), min((task + 1) * each, nr_items) };
}

#endif
