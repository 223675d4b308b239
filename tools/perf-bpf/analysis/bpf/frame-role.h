/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Classifies a frame by its symbol's name, for the walk in charge.c. To find out who pays for a
 * stack, use charge.h: a role alone does not say whether a program was interrupted.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_FRAME_ROLE_H
#define PERF_BPF_ANALYSIS_BPF_FRAME_ROLE_H

#include "analysis/profile/frame.h"

/* No role is 0, so that a cache can start as zeroes. */
enum frame_role {
	ROLE_OTHER = 1,
	ROLE_PROG,
	ROLE_TRAMPOLINE, /* a trampoline or a dispatcher */
	ROLE_TRAMPOLINE_HELPER, /* what a trampoline calls before and after each program */
	ROLE_INTERPRETER,
	ROLE_INTERRUPT, /* an interrupt's entry: the code that it interrupted does not pay for it */
	ROLE_FAULT, /* a page fault's entry: the code that faulted does pay for it */
};

enum frame_role frame__role(const struct frame *frame);

/* A hook reads this clock only for run statistics, so its time is the cost of measuring. */
static inline bool frame__is_sched_clock(const struct frame *frame)
{
	return frame->place.symbol && strstr(frame->place.symbol, "sched_clock");
}

#endif
