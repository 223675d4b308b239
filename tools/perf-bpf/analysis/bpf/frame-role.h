/* SPDX-License-Identifier: GPL-2.0-only */
/* What kind of code a frame is in, as far as that matters for charging. It goes by symbol names. */
#ifndef PERF_BPF_ANALYSIS_BPF_FRAME_ROLE_H
#define PERF_BPF_ANALYSIS_BPF_FRAME_ROLE_H

#include "analysis/profile/frame.h"

/* No role is 0, so that a cache can start as zeroes. */
enum frame_role {
	ROLE_OTHER = 1,
	ROLE_PROG,
	ROLE_GLUE, /* a trampoline or a dispatcher */
	ROLE_GLUE_HELPER, /* what a trampoline calls before and after each program */
	ROLE_INTERPRETER,
	ROLE_INTERRUPT, /* an interrupt's entry: the frames outside it did not ask for it */
	ROLE_FAULT, /* a page fault's entry: no call led here either, but the code outside caused it */
};

enum frame_role frame__role(const struct frame *frame);

#endif
