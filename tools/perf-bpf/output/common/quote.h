/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints arbitrary bytes as a quoted C string. */
#ifndef PERF_BPF_OUTPUT_COMMON_QUOTE_H
#define PERF_BPF_OUTPUT_COMMON_QUOTE_H

#include "base/buf.h"

/* As a C string, up to its NUL or @size. Unlike buf__text(), it keeps odd names apart. */
void buf__quoted(struct buf *out, const char *text, size_t size);

static inline void buf__signed(struct buf *out, s64 value)
{
	if (value < 0)
		buf__putc(out, '-');
	buf__decimal(out, value < 0 ? -(u64)value : (u64)value, 0, ' ');
}

static inline void buf__address(struct buf *out, u64 value)
{
	buf__puts(out, "0x");
	buf__hex(out, value, 0, ' ');
}

#endif
