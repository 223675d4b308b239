/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names places in the code. It opens only the objects that it is asked about, and a missing or
 * unusable one is no error: its addresses just have no names.
 *
 * Any number of threads may call it at once, while nobody changes the perf_env. What it hands out
 * lives as long as it does.
 */
#ifndef PERF_BPF_SYMBOL_SYMBOLIZER_H
#define PERF_BPF_SYMBOL_SYMBOLIZER_H

#include "env/env.h"
#include "machine/dso.h"
#include "symbol/common/opts.h"
#include "symbol/common/source-line.h"
#include "symbol/jit/jit.h"

#define UNKNOWN_DSO "[unknown]"

struct place {
	const char *dso_name; /* report's "Shared Object"; UNKNOWN_DSO without a mapping */
	const char *dso_path; /* what script shows in brackets */
	u64 addr; /* what perf shows for it when there is no symbol */

	const char *symbol; /* NULL if there is none; equal pointers for the same symbol */
	u64 symbol_start; /* tells apart two symbols of one name in one object */
	u64 offset; /* from there */
	bool is_variable;
	u32 symbol_size;

	const struct prog *prog; /* if it is in a BPF program that the recording describes */
	u32 func; /* its index in @prog */
};

struct symbolizer;

/* Fails, and says why, if a file in @opts cannot be used. */
int symbolizer__new(struct symbolizer **symbolizer, const struct perf_env *env,
		    const struct symbolizer_opts *opts);
void symbolizer__delete(struct symbolizer *symbolizer);

/* Starts to load the kernel's symbols on another thread, which does not touch the perf_env. */
void symbolizer__prefetch(struct symbolizer *symbolizer, const struct dso *kernel);

/* Returns 0 or -ENOMEM. */
int symbolizer__name(struct symbolizer *symbolizer, struct code_addr at, struct place *place);

/*
 * The line of @at, followed by the lines that inlined it, outwards. Returns how many there are, up
 * to @room: 0 without line information. Or -ENOMEM.
 */
int symbolizer__lines(struct symbolizer *symbolizer, struct code_addr at, struct source_line *lines,
		      int room);

/*
 * Downloads the source file that @dso's DWARF calls @path, which is absolute, from debuginfod. Returns the
 * path of the copy, which the caller frees, or NULL.
 */
char *symbolizer__fetch_source(struct symbolizer *symbolizer, const struct dso *dso,
			       const char *path);

enum unnamed_cause {
	UNNAMED_NO_CAUSE, /* that the user could mend: the address is between symbols, say */
	UNNAMED_STRIPPED,
	UNNAMED_NO_FILE,
	UNNAMED_OTHER_BUILD,
	UNNAMED_OTHER_FILE,
	UNNAMED_NEVER_SEEN,
	UNNAMED_JIT,
	UNNAMED_KERNEL,
};

/* For an object in which symbolizer__name() has found an address without a name. */
enum unnamed_cause symbolizer__why_unnamed(struct symbolizer *symbolizer, const struct dso *dso);

/* For the function that was at an address at some time, and for its code. */
struct jit *symbolizer__jit(const struct symbolizer *symbolizer);

/* Whether call chains are to show inlined functions. */
bool symbolizer__shows_inlines(const struct symbolizer *symbolizer);

/*
 * What is known of the calls that were inlined into @prog, or NULL. If its object was of no use, the
 * first call says so. Returns 0 or -ENOMEM.
 */
int symbolizer__inlines(struct symbolizer *symbolizer, const struct prog *prog,
			const struct inlines **inlines);

#endif
