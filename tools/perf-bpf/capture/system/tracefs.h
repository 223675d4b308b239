/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads tracepoints' ids and formats, whether or not tracefs is mounted. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_TRACEFS_H
#define PERF_BPF_CAPTURE_SYSTEM_TRACEFS_H

#include "base/buf.h"
#include "base/parse.h"

/* Its root, wherever it is mounted, and even if it is not. Prints nothing. */
int tracefs__open(void);

/* Why it could not be opened or read, and the fix. The second prints that, and returns @err. */
const char *tracefs__why_unreadable(int err);
int tracefs__explain(int err);

/*
 * The folder of a tracepoint such as sys_enter_stat. It has the name of the kernel's function, which
 * is not always that of the call. Prints nothing.
 */
int tracefs__open_syscall(int root, const char *side, const char *call);

/* Adds the TRACING_DATA feature for @tracepoints, which are such as "sched/sched_switch". */
int tracefs__describe(const struct word_list *tracepoints, struct buf *out);

#endif
