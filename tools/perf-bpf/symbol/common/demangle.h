/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the symbols of C++, Rust and OCaml into readable names. */
#ifndef PERF_BPF_SYMBOL_COMMON_DEMANGLE_H
#define PERF_BPF_SYMBOL_COMMON_DEMANGLE_H

#include "base/types.h"

/* A quick test that spares most names the call below. */
static inline bool may_be_mangled(const char *name)
{
	return starts_with(name, "_Z") || starts_with(name, "_R") ||
	       starts_with(name, "_GLOBAL_") ||
	       (starts_with(name, "caml") && name[4] >= 'A' && name[4] <= 'Z');
}

/* A C++, Rust or OCaml name without its parameters, for the caller to free. NULL for any other. */
char *demangle(const char *name);

#endif
