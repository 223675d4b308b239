/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's functions that hooks are made of, for hook-frames.c. */
#ifndef PERF_BPF_ANALYSIS_BPF_HOOK_FUNCTIONS_H
#define PERF_BPF_ANALYSIS_BPF_HOOK_FUNCTIONS_H

#include "analysis/bpf/hook-frames.h"

/* All that it calls is the hook's too. Without this, only its own instructions are. */
#define FN_DEEP BIT(0)
/* It runs only if a BPF program is attached. */
#define FN_BPF BIT(1)
/* Other things come this way too. */
#define FN_ENTRY BIT(2)
/* The rest of its name is that of the tracepoint, or of the tracepoint's class. */
#define FN_NAMED BIT(3)
/* A small function that everybody calls: its time is that of its caller. */
#define FN_LEAF BIT(4)
/* Its time is never a hook's, even when a hook calls it. */
#define FN_APART BIT(5)
/* The same, and it shows that ftrace or perf is on the hook. */
#define FN_FOREIGN BIT(6)
/* It shows that audit or ptrace is on the slow path of system calls. */
#define FN_TRACER BIT(7)
#define FN_SOFTIRQ BIT(8)
#define FN_HARDIRQ BIT(9)
/* A helper that others call too. It is the hook's only under do_syscall_64(), which inlines the hook. */
#define FN_UNDER_SYSCALL BIT(10)

struct hook_function {
	const char *name; /* with a '*' at the end, a prefix */
	enum hook_kind kind;
	u32 flags;
	u64 prog_types;
};

/* NULL for a function that has nothing to do with hooks. */
const struct hook_function *hook_function__find(const char *symbol);

#endif
