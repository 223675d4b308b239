/* SPDX-License-Identifier: GPL-2.0-only */
/* The index of a .dwp file, which says what share of each section belongs to which unit. */
#ifndef PERF_BPF_SYMBOL_DWARF_PACKAGE_H
#define PERF_BPF_SYMBOL_DWARF_PACKAGE_H

#include "base/cursor.h"

/* What the index says of one unit. Each has a u32 for every column. */
struct package_row {
	struct cursor kinds, offsets, sizes;
};

/* @index is over .debug_cu_index. False if the unit is not in it, or it is damaged. */
bool package_row__find(struct package_row *row, struct cursor index, u64 id);

/* The unit's share of @section, whose column is @kind: a DW_SECT_*. Empty if it has none. */
struct cursor package_row__share(const struct package_row *row, u32 kind, struct cursor section);

#endif
