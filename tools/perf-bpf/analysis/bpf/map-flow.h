/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which map each call in a program is given, or each inlined look-up adds to. The compiler often loads a map once and keeps it in a
 * register or on the stack, so the instructions just before a call do not tell. This is a forward
 * data-flow analysis of the bytecode, subprograms included. callsite.c runs it once per program.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_MAP_FLOW_H
#define PERF_BPF_ANALYSIS_BPF_MAP_FLOW_H

#include "disasm/bytecode.h"

struct map_ref {
	u32 id : 31; /* 0 if there is no map, or if different paths bring different ones */
	u32 is_indirect : 1; /* not the map itself, but an inner map, record or value from it */
};

/* Sets @uses to an array with an entry for each slot. The caller frees it. Returns 0 or -ENOMEM. */
int map_flow__trace(const struct prog *prog, const struct bytecode *bytecode,
		    struct map_ref **uses);

#endif
