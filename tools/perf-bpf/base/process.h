/* SPDX-License-Identifier: GPL-2.0-only */
/* What both a recorder and a reader ask about a running process. @dir is its folder in procfs. */
#ifndef PERF_BPF_BASE_PROCESS_H
#define PERF_BPF_BASE_PROCESS_H

#include "base/types.h"

struct process_origin {
	u64 age; /* in nanoseconds; up to a clock tick too high */
	u64 started; /* likewise, since 1970 */
	u32 parent;
	bool has_execed; /* since it was forked */
};

/* False if it has gone. */
bool process__origin(int dir, struct process_origin *origin);

/* The pid by which it knows itself, in its own namespace. @otherwise if it has gone. */
u32 process__own_pid(int dir, u32 otherwise);

/* Whether a process's /tmp, which is open as @folder, is the same as ours. */
bool folder__is_our_tmp(int folder);

#endif
