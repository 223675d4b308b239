/* SPDX-License-Identifier: GPL-2.0-only */
/* A line of source, from DWARF or from BTF. */
#ifndef PERF_BPF_SYMBOL_COMMON_SOURCE_LINE_H
#define PERF_BPF_SYMBOL_COMMON_SOURCE_LINE_H

#include "base/types.h"

struct source_line {
	const char *function; /* that the line is in, if known */
	const char *file; /* with its folders */
	u32 line;
	const char *text; /* only BPF has it, and only for the innermost line */
	bool is_inlined; /* for BPF: @function was inlined into that of the next line */
};

#endif
