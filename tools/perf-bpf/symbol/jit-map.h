/* SPDX-License-Identifier: GPL-2.0-only */
/* /tmp/perf-PID.map, where a JIT lists its code as "START SIZE NAME", in hexadecimal. */
#ifndef PERF_BPF_SYMBOL_JIT_MAP_H
#define PERF_BPF_SYMBOL_JIT_MAP_H

#include "base/buf.h"
#include "symbol/symtab.h"

/* The names point into @text, which must be empty. Returns 0, also without a file, or -ENOMEM. */
int symtab__add_jit_map(struct symtab *symtab, const char *path, struct buf *text);

#endif
