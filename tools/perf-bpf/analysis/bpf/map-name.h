/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of maps and global variables as the source has them. The kernel cuts a map's name to 15
 * characters, but the BTF of a program that uses it has the rest. Names are appended to @out.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_MAP_NAME_H
#define PERF_BPF_ANALYSIS_BPF_MAP_NAME_H

#include "env/env.h"

/* The full name if @prog's BTF has it, or else the kernel's, or else "#ID". */
void map__print_name(const struct perf_env *env, const struct prog *prog, u32 id, struct buf *out);

/* Names byte @offset of the map's value: "variable", "variable+0x8", or else "map+0x8". */
void map__print_place(const struct perf_env *env, const struct prog *prog, u32 id, u32 offset,
		      struct buf *out);

#endif
