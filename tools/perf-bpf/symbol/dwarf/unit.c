// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/unit.h"

#include <dwarf.h>

#include "symbol/dwarf/dwarf-attr.h"

/* As dwarf_ranges(), for a @die under @unit, or with NULL for that of a unit. */
static ptrdiff_t next_range(const struct unit *unit, Dwarf_Die *die, ptrdiff_t at, Dwarf_Addr *base,
			    Dwarf_Addr *start, Dwarf_Addr *end)
{
	if (unit && unit->split.dwarf)
		return split_unit__ranges(&unit->split, die, at, base, start, end);
	return dwarf_ranges(die, at, base, start, end);
}

bool unit__covers(const struct unit *unit, Dwarf_Die *die, u64 addr)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = next_range(unit, die, at, &base, &start, &end)) > 0;) {
		if (start <= addr && addr < end)
			return true;
	}
	return false;
}

int die_ranges__add(die_ranges *ranges, const struct unit *unit, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = next_range(unit, die, at, &base, &start, &end)) > 0;) {
		/* The linker leaves code that it discarded at 0. */
		if (start && start < end &&
		    array__push(ranges, (struct die_range){ start, end, *die }))
			return -ENOMEM;
	}
	return 0;
}

/* Assembly has an entry for each alias. A look-up finds the last, as addr2line does. */
static int compare_ranges(const void *left, const void *right)
{
	const struct die_range *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(a->die.addr, b->die.addr);
}

void die_ranges__sort(die_ranges *ranges)
{
	array__sort(ranges, compare_ranges);
}

Dwarf_Die *die_ranges__find(const die_ranges *ranges, u64 addr)
{
	size_t low = 0, high = ranges->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges->items[middle].start <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && addr < ranges->items[low - 1].end ? &ranges->items[low - 1].die : NULL;
}

static bool may_hold_functions(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_subprogram:
	case DW_TAG_lexical_block:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return true;
	default:
		return false;
	}
}

static int collect_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;
	int err = 0;

	if (depth == MAX_DIE_DEPTH || dwarf_child(parent, &die))
		return 0;
	do {
		if (dwarf_tag(&die) == DW_TAG_subprogram)
			err = die_ranges__add(&unit->functions, unit, &die);
		if (!err && may_hold_functions(&die))
			err = collect_functions(unit, &die, depth + 1);
	} while (!err && !dwarf_siblingof(&die, &die));
	return err;
}

static void read_line_table(struct unit *unit, Dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_CU *cu = die->cu;
	Dwarf_Off next;
	u8 type = 0;
	int err;

	/* For a skeleton that it takes for a split unit, libdw would look for another skeleton. */
	dwarf_cu_info(cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_split_compile && dwarf_hasattr(die, DW_AT_stmt_list))
		err = dwarf_next_lines(dwarf, number_attr(die, DW_AT_stmt_list), &next, &cu,
				       &unit->files, NULL, &unit->rows, &unit->nr_rows);
	else
		err = dwarf_getsrclines(die, &unit->rows, &unit->nr_rows) ?:
			      dwarf_getsrcfiles(die, &unit->files, NULL);
	if (err) {
		unit->files = NULL;
		unit->nr_rows = 0;
	}
}

Dwarf_Line *unit__row(const struct unit *unit, u64 addr)
{
	size_t low = 0, high = unit->nr_rows;
	Dwarf_Line *row;
	bool is_end;

	while (low < high) {
		size_t middle = (low + high) / 2;
		Dwarf_Addr start;

		if (!dwarf_lineaddr(dwarf_onesrcline(unit->rows, middle), &start) && start <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	row = low ? dwarf_onesrcline(unit->rows, low - 1) : NULL;
	return row && !dwarf_lineendsequence(row, &is_end) && !is_end ? row : NULL;
}

int unit__init(struct unit *unit, Dwarf *dwarf, Dwarf_Die *die, struct split_files *files)
{
	*unit = (struct unit){};
	if (split_unit__open(&unit->split, files, die))
		return -ENOMEM;
	read_line_table(unit, dwarf, die);

	/* clang can leave a copy of the inlined calls in the skeleton. */
	unit->die = unit->split.dwarf ? unit->split.die : *die;
	if (collect_functions(unit, &unit->die, 0))
		return -ENOMEM;
	die_ranges__sort(&unit->functions);
	return 0;
}

void unit__deinit(struct unit *unit)
{
	array__deinit(&unit->functions);
	split_unit__close(&unit->split);
}
