/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When to measure: the timetable of --delay, and the commands that arrive through --control. Both
 * become requests, which the loop of a command carries out:
 *
 *	control__open()		before the events, which must stay off if @is_delayed
 *	control__start()	just after the command has started; delays count from here
 *	control__serve()	whenever @fd is readable
 *	control__close()	also after a failure, and for NO_CONTROL
 */
#ifndef PERF_BPF_CAPTURE_SYSTEM_CONTROL_H
#define PERF_BPF_CAPTURE_SYSTEM_CONTROL_H

#include "base/types.h"

#define MAX_DELAY_RANGES 64

/* When zeroed, events are on from start to end. It owns nothing. */
struct control_opts {
	const char *channel; /* "fd:CTL[,ACK]" or "fifo:CTL[,ACK]" */

	bool is_delayed;
	u32 nr_times;
	u32 times_msec[2 * MAX_DELAY_RANGES]; /* on, off, on and so on; ending on "off" stops */
};

/* These return 0 or -EINVAL. A delay is "500", "-1" (until told) or "10-20,30-40". */
int control_opts__parse_delay(struct control_opts *opts, const char *text);
int control_opts__parse_channel(struct control_opts *opts, const char *text);

enum control_verb {
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_SNAPSHOT,
	CONTROL_EVLIST,
	CONTROL_STOP,
};

/*
 * @arg is what followed the verb, or NULL: an event's name, or an option of evlist. Returns 0,
 * -ENOENT if @arg means nothing, -EOPNOTSUPP if the verb does not, or an error that ends the run.
 */
typedef int (*control_fn)(void *ctx, enum control_verb verb, const char *arg);

struct control {
	int fd; /* an epoll, or -1 if there will never be a request */
	int commands, acks, timer;
	const struct control_opts *opts;
	u64 start;
	u32 next_time;
};

#define NO_CONTROL ((struct control){ .fd = -1, .commands = -1, .acks = -1, .timer = -1 })

/* @opts must outlive @control. */
int control__open(struct control *control, const struct control_opts *opts);
void control__close(struct control *control);

/* Call it again for each repeat of a run. */
int control__start(struct control *control);

/* Calls @fn for the requests that are due, says what was done, and acknowledges it. Never waits. */
int control__serve(struct control *control, control_fn fn, void *ctx);

#endif
