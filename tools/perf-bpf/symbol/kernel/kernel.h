/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses where the names of the recorded kernel come from. Safe on any number of threads. */
#ifndef PERF_BPF_SYMBOL_KERNEL_H
#define PERF_BPF_SYMBOL_KERNEL_H

#include "symbol/kernel/kernel-table.h"
#include "symbol/locate/locate.h"
#include "symbol/common/opts.h"

struct kernel_names;

/* The part of a table that names one dso. It lives as long as the kernel_names. */
struct kernel_view {
	const struct kernel_table *table; /* NULL if there is none */
	u32 module;
	u64 shift; /* from the recording's addresses to the table's */
};

/* Says why if a file in @opts cannot be used. */
int kernel_names__new(struct kernel_names **kernel, const struct perf_env *env,
		      const struct search_roots *roots, const struct symbolizer_opts *opts);
void kernel_names__delete(struct kernel_names *kernel);

void kernel_names__prefetch(struct kernel_names *kernel, const struct dso *image);

/* For a DSO_KERNEL or DSO_MODULE. Returns 0 or -ENOMEM. */
int kernel_names__view(struct kernel_names *kernel, const struct dso *dso,
		       struct kernel_view *view);

#endif
