/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf map, where a JIT lists its code in lines of "START SIZE NAME", in hexadecimal. */
#ifndef PERF_BPF_SYMBOL_JIT_PERF_MAP_H
#define PERF_BPF_SYMBOL_JIT_PERF_MAP_H

#include "base/cursor.h"
#include "symbol/jit/code-table.h"

/*
 * Sets the start, size and name of @function from the next line that makes sense. False after the
 * last. It ends the name in place, so the bytes of @in must be writable, and one more after them.
 */
bool perf_map__next(struct cursor *in, struct jit_function *function);

#endif
