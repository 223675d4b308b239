/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder's background threads have in common. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_THREAD_H
#define PERF_BPF_CAPTURE_SYSTEM_THREAD_H

#include <pthread.h>

/* Starts a thread that takes no signals. If it fails, it says why. */
int thread__start(pthread_t *thread, void *(*fn)(void *arg), void *arg);

/* Runs the caller, but no thread that it starts, under SCHED_FIFO. Does nothing for 0. */
int thread__set_priority(unsigned int priority);

/* Its timed waits then go by now_nsec(). */
void cond__init_monotonic(pthread_cond_t *cond);

#endif
