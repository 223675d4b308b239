/* SPDX-License-Identifier: GPL-2.0-only */
/* Waits for a time, or for the end of what is being measured. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_WAITER_H
#define PERF_BPF_CAPTURE_SYSTEM_WAITER_H

#include "base/signals.h"
#include "capture/system/target.h"
#include "capture/system/workload.h"

enum wait_result {
	WAIT_DEADLINE,
	WAIT_ENDED, /* the command has, or without one, all that -p and -t name */
	WAIT_INTERRUPTED,
	WAIT_CONTROL, /* call control__serve() */
};

struct waiter {
	struct signals signals;
	int proc; /* -1 unless there are processes to watch */
	const struct target_opts *target;
	int control; /* -1, until the caller sets it to the descriptor of its struct control */
};

#define NO_WAITER ((struct waiter){ .signals.fd = -1, .proc = -1, .control = -1 })

/* Until waiter__deinit(), the signals that would end us are only seen by waiter__wait(). */
int waiter__init(struct waiter *waiter, const struct target_opts *target);
void waiter__deinit(struct waiter *waiter);

/* @deadline is from now_nsec(), or U64_MAX. @workload is NULL if there is no command. */
enum wait_result waiter__wait(const struct waiter *waiter, struct workload *workload, u64 deadline);

#endif
