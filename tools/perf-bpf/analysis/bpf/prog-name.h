/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of programs and their functions. All commands get them from here, so that they agree.
 * Names are appended to @out unescaped, and a lack of memory is left in @out's error.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_PROG_NAME_H
#define PERF_BPF_ANALYSIS_BPF_PROG_NAME_H

#include "env/env.h"

/* The kernel cuts a name to 15 characters, so this completes it from BTF. It may be empty. */
void prog__print_name(const struct prog *prog, const struct perf_env *env, struct buf *out);

/* A function's name in BTF. Without that, the program's name, or for a subprogram "F1", "F2"... */
void prog__print_func_name(const struct prog *prog, const struct perf_env *env, u32 index,
			   struct buf *out);

/* Whether this names one of the programs or maps that perf-bpf itself loads. */
static inline bool bpf_name__is_ours(const char *name)
{
	return starts_with(name, "perf_bpf_") || starts_with(name, "perf_bpf.");
}

#endif
