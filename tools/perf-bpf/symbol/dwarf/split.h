/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Split DWARF. The object keeps the lines and a skeleton of each unit. The unit's functions and
 * inlined calls are in a .dwo file of its own, or in a package of all those, the .dwp file.
 *
 * libdw can follow a skeleton too, but it would know nothing of --symfs, would wait on a FIFO, and
 * reads no package before 0.191. So never ask it for a skeleton's split unit.
 */
#ifndef PERF_BPF_SYMBOL_DWARF_SPLIT_H
#define PERF_BPF_SYMBOL_DWARF_SPLIT_H

#include <elfutils/libdw.h>

#include "symbol/locate/locate.h"

/* What the split units of one object share. */
struct split_files {
	const struct search *search; /* with NULL, no file is opened */
	struct elf_file *skeletons;

	/* Private. */
	ARRAY(struct elf_file) packages;
	bool has_packages; /* or has looked for them */
};

void split_files__deinit(struct split_files *files);

/* When zeroed, there is none. */
struct split_unit {
	Dwarf *dwarf; /* NULL if there is none */
	Dwarf_Die die;

	/* Private. */
	struct elf_file dwo;
	struct elf_file view; /* what libdw reads: the unit's share of each section */
	struct cursor range_lists;
	u64 base; /* that its lists of ranges count from */
};

/* Finds the unit that has @skeleton's id, if @skeleton is one. Returns 0 or -ENOMEM. */
int split_unit__open(struct split_unit *unit, struct split_files *files, Dwarf_Die *skeleton);
void split_unit__close(struct split_unit *unit);

/* As dwarf_ranges(), for a @die in @unit. */
ptrdiff_t split_unit__ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			     Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

#endif
