/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of JIT code, from perf maps and jitdumps: those in the recording, and those on disk.
 *
 * One address has many functions over time, but frames are named after they have been counted. So
 * jit__resolve() is asked first, for each sample, and gives each function a dso of its own. That is
 * the mapping's in all but its @jit_number. Any number of threads may call these at once.
 */
#ifndef PERF_BPF_SYMBOL_JIT_JIT_H
#define PERF_BPF_SYMBOL_JIT_JIT_H

#include "machine/timeline.h"
#include "symbol/common/opts.h"
#include "symbol/common/source-line.h"

struct jit;

/* A function as the JIT loaded it. All of it lives as long as the struct jit. */
struct jit_code {
	const char *name; /* equal names are equal pointers */
	u64 start; /* where it was first loaded, which the addresses in @bytes go by */
	u32 size;
	const u8 *bytes; /* NULL unless it is from a jitdump */
	u32 offset; /* of the address that was asked about */
};

/* An address of one sample. */
struct jit_query {
	const struct timeline *timeline;
	const struct address_space *space;
	const struct mapping *mapping; /* of JIT code */
	u64 addr, time;
};

/* Both arguments must outlive it. Returns NULL when out of memory. */
struct jit *jit__new(const struct perf_env *env, const struct symbolizer_opts *opts);
void jit__delete(struct jit *jit);

/*
 * The dso to name the address by. Narrows @valid to a span in which the answer holds, for as long as
 * jit__version() stays the same.
 */
const struct dso *jit__resolve(struct jit *jit, const struct jit_query *query, struct span *valid);

static inline u32 jit__version(const struct timeline *timeline)
{
	return timeline->env->jit_parts.all.nr + timeline->nr_jit_markers;
}

/* These return 1, or 0 if that is not known of @at, which is in a DSO_ANON. Or -ENOMEM. */
int jit__code(struct jit *jit, struct code_addr at, struct jit_code *code);
int jit__line(struct jit *jit, struct code_addr at, struct source_line *line);

#endif
