// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/dwarf-open.h"

#include "symbol/elf/unpack.h"

static const struct {
	const char *name;
	enum dwarf_use use;
} sections[] = {
	{ ".debug_info", DWARF_FOR_LINES },	{ ".debug_abbrev", DWARF_FOR_LINES },
	{ ".debug_line", DWARF_FOR_LINES },	{ ".debug_line_str", DWARF_FOR_LINES },
	{ ".debug_str", DWARF_FOR_LINES },	{ ".debug_str_offsets", DWARF_FOR_LINES },
	{ ".debug_addr", DWARF_FOR_LINES },	{ ".debug_ranges", DWARF_FOR_LINES },
	{ ".debug_rnglists", DWARF_FOR_LINES }, { ".debug_frame", DWARF_FOR_FRAMES },
};

int elf_file__open_dwarf(struct elf_file *file, enum dwarf_use use, Dwarf **dwarf)
{
	struct elf_section section;

	/* libdw leaves out a section that is still compressed, which is right for a damaged one. */
	*dwarf = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (sections[i].use == use && elf_file__section(file, sections[i].name, &section) &&
		    elf_file__unpack(file, &section) == -ENOMEM)
			return -ENOMEM;
	}
	*dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return 0;
}
