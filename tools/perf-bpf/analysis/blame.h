/* SPDX-License-Identifier: GPL-2.0-only */
/* Which frames of a stack are to blame for its sample: those that were not merely interrupted. */
#ifndef PERF_BPF_ANALYSIS_BLAME_H
#define PERF_BPF_ANALYSIS_BLAME_H

#include "analysis/callsite.h"
#include "analysis/profile.h"

enum frame_role {
	ROLE_OTHER,
	ROLE_PROG,
	ROLE_GLUE, /* a trampoline or a dispatcher */
	ROLE_GLUE_HELPER, /* what a trampoline calls before and after each program */
	ROLE_INTERPRETER,
	ROLE_INTERRUPT, /* whatever called it had not asked for it */
	ROLE_FAULT, /* no call led here either, but it is the caller's doing */
};

struct frame_blame {
	u8 role;
	bool has_site;
	struct callsite site;
};

struct blame {
	struct profile *profile;
	struct callsites sites;
	struct frame_blame *frames; /* by id */
};

/* It needs blame__deinit() even after a failure. */
int blame__init(struct blame *blame, struct profile *profile);
void blame__deinit(struct blame *blame);

static inline enum frame_role blame__role(const struct blame *blame, u32 frame)
{
	return blame->frames[frame].role;
}

/* What a program's frame was calling. NULL when out of memory. */
const struct callsite *blame__site(struct blame *blame, u32 frame);

/* How many frames, from the innermost, or -ENOMEM. */
int blame__depth(struct blame *blame, const struct stack *stack);

#endif
