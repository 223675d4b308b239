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

/* Likewise for a BPF function that was written in Rust, as with aya. */
char *demangle_bpf(const char *name);

/* A quick test again. It holds for the kernel's symbol of such a function too. */
static inline bool may_have_rust_name(const char *text)
{
	return strstr(text, "_3C_") || strstr(text, "_7B_") || strstr(text, "_ZN") ||
	       strstr(text, "_R");
}

#endif
