/* SPDX-License-Identifier: GPL-2.0-only */
/* Signals as something that the main thread can poll, even if other threads started earlier. */
#ifndef PERF_BPF_BASE_SIGNALS_H
#define PERF_BPF_BASE_SIGNALS_H

#include <signal.h>

struct signals {
	int fd;
	sigset_t caught;
};

/* For the main thread. @numbers ends with 0. One that is being ignored, as by nohup, stays so. */
int signals__catch(struct signals *signals, const int *numbers);
void signals__release(struct signals *signals);

/* The next that has come, or 0. */
int signals__take(struct signals *signals);

#endif
