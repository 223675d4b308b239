/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets threads take numbered turns at work that must be done in order. */
#ifndef PERF_BPF_BASE_TURNS_H
#define PERF_BPF_BASE_TURNS_H

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/types.h"

#define YIELDS_BEFORE_SLEEP 500

/*
 * Waits with @lock held for a condition on atomic variables. It spins at first, since most waits of
 * workers are shorter than it takes to wake a thread.
 */
#define wait_until(condition, changed, lock)                                        \
	do {                                                                        \
		if (condition)                                                      \
			break;                                                      \
		pthread_mutex_unlock(lock);                                         \
		for (int i__ = 0; i__ < YIELDS_BEFORE_SLEEP && !(condition); i__++) \
			sched_yield();                                              \
		pthread_mutex_lock(lock);                                           \
		while (!(condition))                                                \
			pthread_cond_wait(changed, lock);                           \
	} while (0)

struct turns {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_size_t current;
	atomic_bool has_failed;
};

#define TURNS_INITIALIZER                                           \
	{                                                           \
		PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER \
	}

/* Waits until the turns before @turn have ended. Returns false if one of them failed. */
static inline bool turns__wait(struct turns *turns, size_t turn)
{
	if (turns->current < turn) {
		pthread_mutex_lock(&turns->lock);
		wait_until(turns->current >= turn, &turns->changed, &turns->lock);
		pthread_mutex_unlock(&turns->lock);
	}
	return !turns->has_failed;
}

/* Returns @err. Even after a failure each turn must be taken, or later ones would wait for ever. */
static inline int turns__end(struct turns *turns, int err)
{
	if (err)
		turns->has_failed = true;
	pthread_mutex_lock(&turns->lock);
	turns->current++;
	pthread_cond_broadcast(&turns->changed);
	pthread_mutex_unlock(&turns->lock);
	return err;
}

#endif
