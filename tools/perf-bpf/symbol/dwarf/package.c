// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/package.h"

/* There are eight kinds of section. */
#define MAX_COLUMNS 16

/* GNU's index for DWARF 4 is version 2, in 32 bits. DWARF 5 has the same layout, but only 16. */
static bool has_known_version(struct cursor *in)
{
	struct cursor narrow = *in;
	u32 gnu_version;
	u16 version;

	return cursor__u32(in, &gnu_version) && cursor__u16(&narrow, &version) &&
	       (gnu_version == 2 || version == 5);
}

/* Reads the hash table of ids. Rows count from 1, and 0 marks a free slot. */
static u32 find_row(struct cursor *in, u32 nr_slots, u64 id)
{
	u32 mask = nr_slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
	const void *ids, *rows;

	if (!cursor__array(in, nr_slots, sizeof(u64), &ids) ||
	    !cursor__array(in, nr_slots, sizeof(u32), &rows))
		return 0;

	for (u32 tries = 0; tries < nr_slots; tries++, slot = (slot + step) & mask) {
		u32 row = load_u32((const u8 *)rows + slot * sizeof(u32), in->swap);

		if (!row || load_u64((const u8 *)ids + slot * sizeof(u64), in->swap) == id)
			return row;
	}
	return 0;
}

bool package_row__find(struct package_row *row, struct cursor index, u64 id)
{
	u32 nr_columns, nr_units, nr_slots;
	u64 number, size;

	if (!has_known_version(&index) || !cursor__u32(&index, &nr_columns) ||
	    !cursor__u32(&index, &nr_units) || !cursor__u32(&index, &nr_slots) ||
	    nr_columns > MAX_COLUMNS)
		return false;
	number = find_row(&index, nr_slots, id);
	if (!number || number > nr_units)
		return false;

	/* A row of kinds follows, then a row of offsets for each unit, and then one of sizes. */
	size = nr_columns * sizeof(u32);
	row->kinds = cursor__slice(&index, index.at, size);
	row->offsets = cursor__slice(&index, index.at + number * size, size);
	row->sizes = cursor__slice(&index, index.at + (nr_units + number) * size, size);
	return true;
}

struct cursor package_row__share(const struct package_row *row, u32 kind, struct cursor section)
{
	struct package_row rest = *row;
	u32 column, offset, size;

	while (cursor__u32(&rest.kinds, &column) && cursor__u32(&rest.offsets, &offset) &&
	       cursor__u32(&rest.sizes, &size)) {
		if (column == kind)
			return cursor__slice(&section, offset, size);
	}
	return (struct cursor){};
}
