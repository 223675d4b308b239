/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A real-time thread on each CPU, woken by that CPU's ring. It runs before the task that caused the
 * record is back in user space, whereas waking another, idle CPU can take a virtual machine
 * milliseconds.
 */
#ifndef PERF_BPF_CAPTURE_BPF_SENTRIES_H
#define PERF_BPF_CAPTURE_BPF_SENTRIES_H

#include <sched.h>

#include "capture/event/ring.h"

/* Returns whether that sentry is still needed. */
typedef bool (*sentry_fn)(void *ctx);

/* All zeroes is none. */
struct sentries {
	struct sentry *all;
	size_t nr;
	cpu_set_t cpus; /* that we may run on, and so not the isolated ones */
	int stop; /* an eventfd */

	sentry_fn alert;
	void *ctx;
};

/* Posts as many as it is allowed to, which may be none. */
void sentries__post(struct sentries *sentries, const struct rings *rings, sentry_fn alert,
		    void *ctx);
void sentries__dismiss(struct sentries *sentries);

#endif
