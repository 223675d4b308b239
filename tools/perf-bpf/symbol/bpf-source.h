/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The symbolizer's part for BPF: the source line of an address in a program, and the calls that inlined
 * it. Any number of threads may call it at once, while nobody changes the perf_env.
 */
#ifndef PERF_BPF_SYMBOL_BPF_SOURCE_H
#define PERF_BPF_SYMBOL_BPF_SOURCE_H

#include "symbol/symbolizer.h"

struct bpf_sources;

/* Fails, and says why, if an object in @opts cannot be read. Delete it even then. */
int bpf_sources__new(struct bpf_sources **sources, const struct perf_env *env,
		     const struct symbolizer_opts *opts);
void bpf_sources__delete(struct bpf_sources *sources);

/* As symbolizer__lines() and symbolizer__inlines(). */
int bpf_sources__lines(struct bpf_sources *sources, struct prog_func func, u64 addr,
		       struct source_line *lines, int room);
int bpf_sources__inlines(struct bpf_sources *sources, const struct prog *prog,
			 const struct inlines **inlines);

/* The kernel's @symbol as it is shown, which differs only for Rust. NULL when out of memory. */
const char *bpf_sources__shown_symbol(struct bpf_sources *sources, const char *symbol);

#endif
