/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whether a function of an object file is the one that was loaded, and which of its lines became which.
 *
 * The two cannot be compared byte by byte. The loader fills in maps and CO-RE offsets, and the verifier
 * expands some instructions and removes dead code. But the kernel keeps line_info in step, so the
 * loaded function's entries are the object's, less those of the dead code.
 */
#ifndef PERF_BPF_SYMBOL_BPF_MATCH_H
#define PERF_BPF_SYMBOL_BPF_MATCH_H

#include "symbol/bpf/bpf-object.h"

struct loaded_func {
	struct bpf_lines lines; /* at least one */
	struct bytecode code; /* of the whole program; it has no slots if they were withheld */
};

/*
 * Sets @origins[i] to the index in @func's lines of @loaded's line i. Returns 0, -ENOMEM, or -ESTALE if
 * the two differ, and then adds to @reason where.
 */
int object_func__match(const struct object_func *func, const struct loaded_func *loaded,
		       u32 *origins, struct buf *reason);

#endif
