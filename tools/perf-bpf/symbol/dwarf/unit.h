/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The functions and lines of one compilation unit, by address. libdw's own dwarf_getscopes() walks
 * the whole unit for every address.
 */
#ifndef PERF_BPF_SYMBOL_DWARF_UNIT_H
#define PERF_BPF_SYMBOL_DWARF_UNIT_H

#include "symbol/dwarf/split.h"

/* Entries that are nested deeper are not looked at. */
#define MAX_DIE_DEPTH 128

/* A DWARF entry, and one of the address ranges that it covers. */
struct die_range {
	u64 start, end;
	Dwarf_Die die;
};

typedef ARRAY(struct die_range) die_ranges;

struct unit {
	struct split_unit split;
	Dwarf_Die die; /* that the functions are under: the split unit's, if there is one */
	die_ranges functions;

	Dwarf_Files *files; /* NULL if it has no line table */
	Dwarf_Lines *rows;
	size_t nr_rows;
};

/* @die is the unit's entry in @dwarf. Returns 0 or -ENOMEM. */
int unit__init(struct unit *unit, Dwarf *dwarf, Dwarf_Die *die, struct split_files *files);
void unit__deinit(struct unit *unit);

/* The row of its line table for @addr, or NULL. */
Dwarf_Line *unit__row(const struct unit *unit, u64 addr);

/* Whether @die, which is under @unit, has code at @addr. */
bool unit__covers(const struct unit *unit, Dwarf_Die *die, u64 addr);

/* Adds those of @die, which is under @unit, or with NULL is that of a unit. Returns 0 or -ENOMEM. */
int die_ranges__add(die_ranges *ranges, const struct unit *unit, Dwarf_Die *die);

/* Sort them after the last addition. A look-up gives NULL if none covers @addr. */
void die_ranges__sort(die_ranges *ranges);
Dwarf_Die *die_ranges__find(const die_ranges *ranges, u64 addr);

#endif
