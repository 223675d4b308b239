/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What this machine knows of one dso. Each part is loaded when it is first needed, under the
 * object's own lock, so that a thread which loads one holds up no look-up in another.
 */
#ifndef PERF_BPF_SYMBOL_OBJECT_H
#define PERF_BPF_SYMBOL_OBJECT_H

#include "symbol/dwarf/cfi.h"
#include "symbol/kernel/kernel.h"
#include "symbol/symbolizer.h"

/* What all objects of a symbolizer share. */
struct object_context {
	const struct perf_env *env;
	struct symbolizer_opts opts;
	struct search_roots roots;
	struct kernel_names *kernel;
	struct jit *jit;
};

struct object;

struct object *object__new(const struct object_context *context, const struct dso *dso);
void object__delete(struct object *object);

/*
 * @addr is that of a struct code_addr. They return what the functions of the same name in
 * symbolizer.h and cfi.h do.
 */
int object__name(struct object *object, u64 addr, struct place *place);
int object__lines(struct object *object, u64 addr, struct source_line *lines, int room);
int object__frame_rules(struct object *object, u64 addr, struct arena *arena,
			struct frame_rules **rules);
char *object__fetch_source(struct object *object, const char *path);
enum unnamed_cause object__why_unnamed(struct object *object);

/* NULL when out of memory. Not for a DSO_KSYMBOL. */
struct object *symbolizer__object(struct symbolizer *symbolizer, const struct dso *dso);
const struct perf_env *symbolizer__env(const struct symbolizer *symbolizer);

#endif
