/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The signals that end a measurement, as a descriptor. It gets SIGINT even if that is being ignored,
 * as in a script's background job, since "perf record & ...; kill -INT $!" is how many run perf.
 */
#ifndef PERF_BPF_CAPTURE_SYSTEM_INTERRUPTS_H
#define PERF_BPF_CAPTURE_SYSTEM_INTERRUPTS_H

#include <signal.h>

struct interrupts {
	int fd; /* -1 while none is held back */
	sigset_t old_mask;
};

#define NO_INTERRUPTS ((struct interrupts){ .fd = -1 })

/* Blocks them, and @another unless it is 0, on this thread and on those that it starts. */
int interrupts__hold(struct interrupts *interrupts, int another);

/* Drops those that nobody has taken. */
void interrupts__release(struct interrupts *interrupts);

/* The next that has come, or 0. */
int interrupts__take(const struct interrupts *interrupts);

#endif
