/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes text from a recording or a user safe to show on a terminal. */
#ifndef PERF_BPF_BASE_TEXT_H
#define PERF_BPF_BASE_TEXT_H

#include "base/types.h"

/* The length of the well-formed UTF-8 character at @text, or 0. */
size_t text__char_length(const char *text, size_t len);

/*
 * Replaces each byte that a terminal might obey with '?': C0 and C1 controls other than tab, and
 * malformed UTF-8. The length stays the same, so columns that were measured before still line up.
 */
void text__disarm(char *text, size_t len);

struct line_number {
	char text[sizeof("4294967295")];
};

/* For "file:line". Compilers give line 0 to code that belongs to no one line, and that is "?". */
struct line_number line_number(u32 line);

#endif
