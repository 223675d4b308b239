/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined calls from DWARF. For one thread at a time, as libdw is. */
#ifndef PERF_BPF_SYMBOL_DWARF_LINES_H
#define PERF_BPF_SYMBOL_DWARF_LINES_H

#include <elfutils/libdw.h>

#include "base/strpool.h"
#include "symbol/common/source-line.h"
#include "symbol/dwarf/unit.h"

/* When zeroed, it has no lines. */
struct dwarf_lines {
	Dwarf *dwarf, *shared;
	struct elf_file shared_file;
	die_ranges units;
	struct hash_index read_units; /* each that was asked about */
	struct split_files split_files;
	struct strpool paths;
};

/* It borrows @file and @search. With no @search, it opens no other file. Returns 0 or -ENOMEM. */
int dwarf_lines__init(struct dwarf_lines *lines, struct elf_file *file,
		      const struct search *search);
void dwarf_lines__deinit(struct dwarf_lines *lines);

/* As symbolizer__lines(), but for an address as linked, and with names still mangled. */
int dwarf_lines__at(struct dwarf_lines *lines, u64 addr, struct source_line *out, int room);

struct inlined_range {
	u64 start, end;
	u32 call; /* its number */
};

/* All inlined calls in one function. The strings belong to the DWARF. When zeroed, it is empty. */
struct dwarf_inlines {
	ARRAY(struct inlined_call) calls;
	ARRAY(struct inlined_range)
	ranges; /* those of a call come before those of the calls in it */
};

/* Lists the calls in the function at @addr. Returns 0, -ENOMEM, or -EBADMSG if the DWARF is bad. */
int dwarf_lines__inlines(struct dwarf_lines *lines, u64 addr, struct dwarf_inlines *inlines);
void dwarf_inlines__deinit(struct dwarf_inlines *inlines);

#endif
