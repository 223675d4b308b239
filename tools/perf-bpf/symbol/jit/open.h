/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds a process's perf map and jitdumps on this machine, for what the recording does not have.
 *
 * Anyone can make a file of such a name, so it is used only if its owner can be trusted.
 * Documentation/symbols.rst has the rules.
 */
#ifndef PERF_BPF_SYMBOL_JIT_OPEN_H
#define PERF_BPF_SYMBOL_JIT_OPEN_H

#include "env/env.h"
#include "machine/timeline.h"

struct jit_search {
	const struct perf_env *env;
	const char *symfs; /* or NULL */
	u32 pid;
	bool is_contained; /* the recording says so */
	u64 started; /* likewise, in nanoseconds since 1970; or 0 */
	bool is_quiet; /* about a file that is there, but is not used */
};

/* They return a descriptor, or a negative number if there is no file to use. */
int jit_search__open_map(const struct jit_search *search);
int jit_search__open_dump(const struct jit_search *search, const struct jit_marker *marker);

#endif
