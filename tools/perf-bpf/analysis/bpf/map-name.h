/* SPDX-License-Identifier: GPL-2.0-only */
/* A map's name as the source has it, which is more than the kernel keeps. */
#ifndef PERF_BPF_ANALYSIS_BPF_MAP_NAME_H
#define PERF_BPF_ANALYSIS_BPF_MAP_NAME_H

#include "env/env.h"

/* The full name if @prog's BTF has it, or else the kernel's, or else "#ID". */
void map__print_name(const struct perf_env *env, const struct prog *prog, u32 id, struct buf *out);

/* A place in the map's value: "variable", "variable+0x8", or failing that "map+0x8". */
void map__print_place(const struct perf_env *env, const struct prog *prog, u32 id, u32 offset,
		      struct buf *out);

#endif
