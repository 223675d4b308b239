// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/thread.h"

#include <signal.h>

#include "base/log.h"

int thread__start(pthread_t *thread, void *(*fn)(void *arg), void *arg)
{
	sigset_t all, before;
	int err;

	/* Signals are for the thread that waits for them. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(thread, NULL, fn, arg);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	if (err)
		pr_err("cannot start a thread: %s; raise 'ulimit -u'", strerror(err));
	return -err;
}

int thread__set_priority(unsigned int priority)
{
	struct sched_param param = { (int)priority };

	if (!priority || !sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &param))
		return 0;
	return pr_fail(last_error(),
		       "cannot run at real-time priority: %m; raise 'ulimit -r', or leave out -r");
}

void cond__init_monotonic(pthread_cond_t *cond)
{
	pthread_condattr_t attr;

	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(cond, &attr);
	pthread_condattr_destroy(&attr);
}
