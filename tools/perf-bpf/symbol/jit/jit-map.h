/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * /tmp/perf-PID.map, where a JIT lists its code as "START SIZE NAME", in hexadecimal.
 *
 * Anyone can make a file of that name, so it is used only if its owner can be trusted.
 * Documentation/symbols.rst has the rules.
 */
#ifndef PERF_BPF_SYMBOL_JIT_MAP_H
#define PERF_BPF_SYMBOL_JIT_MAP_H

#include "base/buf.h"
#include "symbol/locate/locate.h"
#include "symbol/common/symtab.h"

/*
 * Adds the names for the anonymous code in @dso, and warns if its map is there but is not trusted.
 * The names point into @text, which must be empty. Returns 0, also without a file, or -ENOMEM.
 */
int symtab__add_jit_map(struct symtab *symtab, const struct dso *dso, const struct perf_env *env,
			struct buf *text);

#endif
