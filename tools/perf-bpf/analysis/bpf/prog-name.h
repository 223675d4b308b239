/* SPDX-License-Identifier: GPL-2.0-only */
/* What a program is called in every view. */
#ifndef PERF_BPF_ANALYSIS_BPF_PROG_NAME_H
#define PERF_BPF_ANALYSIS_BPF_PROG_NAME_H

#include "env/env.h"

/* The kernel's name for it, completed from BTF if that was cut. Adds nothing if it has none. */
void prog__print_name(const struct prog *prog, const struct perf_env *env, struct buf *out);

/* A function's name in BTF. Without that, the program's name, or for a subprogram "F1", "F2"... */
void prog__print_func_name(const struct prog *prog, const struct perf_env *env, u32 index,
			   struct buf *out);

/* Whether a program or a map of this name is there to measure the others. */
static inline bool bpf_name__is_ours(const char *name)
{
	return starts_with(name, "perf_bpf_") || starts_with(name, "perf_bpf.");
}

#endif
