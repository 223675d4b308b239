/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Signals as a descriptor that the main thread polls along with its other work. Catch them with one
 * of the two functions below, call signals__take() when @fd is readable, and release them at the end.
 * All of it is for the main thread, and prints nothing.
 */
#ifndef PERF_BPF_BASE_SIGNALS_H
#define PERF_BPF_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

struct signals {
	int fd; /* a signalfd, or -1 while none is caught */
	sigset_t caught;
	sigset_t old_mask;
	bool has_handlers;
};

#define NO_SIGNALS ((struct signals){ .fd = -1 })

/*
 * Catches @numbers, a list that ends with 0, even if other threads are running already. A signal
 * that is being ignored, as under nohup, stays ignored. Do not fork while they are caught.
 */
int signals__catch(struct signals *signals, const int *numbers);

/*
 * Catches the signals that end a measurement, and @another unless it is 0. Call it before starting
 * threads, which then inherit the mask. It changes no disposition, so a forked command only has to
 * clear its mask.
 */
int signals__catch_terminating(struct signals *signals, int another);

/* Discards those that are pending, and undoes the catch. It does nothing to NO_SIGNALS. */
void signals__release(struct signals *signals);

/* The number of the next pending signal, or 0. It never waits. */
int signals__take(const struct signals *signals);

#endif
