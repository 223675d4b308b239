/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which map each call in a program is given. The compiler loads a map once and keeps it in a
 * register or on the stack, so this follows maps through the bytecode, into subprograms too.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_MAP_FLOW_H
#define PERF_BPF_ANALYSIS_BPF_MAP_FLOW_H

#include "disasm/bytecode.h"

struct map_use {
	u32 id : 31; /* 0 if there is no map, or if different paths bring different ones */
	u32 is_indirect : 1; /* it came out of the map: an inner map, a record or a value */
};

/* Sets @uses to one entry for each slot, for free(). Returns 0 or -ENOMEM. */
int map_flow__trace(const struct prog *prog, const struct bytecode *bytecode,
		    struct map_use **uses);

#endif
