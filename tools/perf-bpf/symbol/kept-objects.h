/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The programs and libraries of a live view, which makes a new symbolizer for each table. Each is loaded
 * once, and keeps its names when its file goes out of reach, as it does when a container exits.
 *
 * Everything is for one thread.
 */
#ifndef PERF_BPF_SYMBOL_KEPT_OBJECTS_H
#define PERF_BPF_SYMBOL_KEPT_OBJECTS_H

#include "env/env.h"
#include "machine/dso.h"
#include "symbol/common/opts.h"

struct object;

/* NULL when out of memory. @env must outlive it, and it must outlive the symbolizers that use it. */
struct kept_objects *kept_objects__new(const struct perf_env *env,
				       const struct symbolizer_opts *opts);
void kept_objects__delete(struct kept_objects *kept);

/* For a DSO_FILE. NULL when out of memory. Give it back with object__delete(). */
struct object *kept_objects__get(struct kept_objects *kept, const struct dso *dso);

/* Frees those that no symbolizer has. So call it while the latest one still exists. */
void kept_objects__drop_unused(struct kept_objects *kept);

#endif
