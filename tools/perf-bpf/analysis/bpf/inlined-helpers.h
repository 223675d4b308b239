/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the helper calls that the verifier or the JIT has replaced with a few instructions: most map
 * look-ups, bpf_loop(), tail calls and some small helpers. No frame shows those, so without this their
 * time would be the program's own, and no map's. It needs no object file. callsite.c asks it.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_INLINED_HELPERS_H
#define PERF_BPF_ANALYSIS_BPF_INLINED_HELPERS_H

#include "analysis/bpf/func-code.h"

struct inlined_helper {
	const char *name;
	u32 map_slot; /* the slot that is given its map, or NO_SLOT */
};

/* Whether the call at @insn is to the first half of a hash map's look-up. */
typedef bool is_hash_lookup_fn(void *ctx, const struct func_code *code, const struct insn *insn);

/* Finds the helper that native instruction @index is part of, or sets up. False if there is none. */
bool func_code__inlined_helper(const struct func_code *code, u32 index,
			       is_hash_lookup_fn *is_hash_lookup, void *ctx,
			       struct inlined_helper *helper);

#endif
