// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/module-file.h"

#include <limits.h>

#include "base/bytes.h"

/* The relocations of one section. */
struct relocations {
	Elf_Data *entries;
	struct elf_names names;
	struct elf_section target;
};

void module_file__close(struct module_file *module)
{
	dwarf_lines__deinit(&module->lines);
	array__deinit(&module->relocations);
	symtab__deinit(&module->symbols);
	elf_file__close(&module->file);
}

static u64 addr_in(u64 section, u64 offset)
{
	return (section << 32) + offset;
}

static int read_symbols(struct module_file *module)
{
	struct elf_section table;
	struct elf_names names;
	const char *name;
	GElf_Sym sym;

	if (module->file.header.e_type != ET_REL ||
	    !elf_file__section(&module->file, ".symtab", &table) ||
	    !elf_names__init(&names, &module->file, &table))
		return 0;

	for (size_t i = 0; (name = elf_names__at(&names, i, &sym)); i++) {
		u64 start = addr_in(sym.st_shndx, sym.st_value);
		struct symbol symbol = { start, start + sym.st_size, name };

		symbol.is_variable = GELF_ST_TYPE(sym.st_info) != STT_FUNC;
		if (sym.st_shndx && sym.st_size && symtab__add(&module->symbols, symbol))
			return -ENOMEM;
	}
	return symtab__sort(&module->symbols);
}

static bool relocations__init(struct relocations *list, const struct elf_file *file, size_t index)
{
	struct elf_section section, table;

	if (!elf_file__section_at(file, index, &section) || section.header.sh_type != SHT_RELA ||
	    !elf_file__section_at(file, section.header.sh_info, &list->target) ||
	    !elf_file__section_at(file, section.header.sh_link, &table))
		return false;
	list->entries = elf_getdata(section.scn, NULL);
	return list->entries && elf_names__init(&list->names, file, &table);
}

/* Local symbols are given as a section and a distance. */
static const char *name_in_section(const struct module_file *module, const GElf_Rela *rela,
				   const GElf_Sym *section)
{
	u64 addr = addr_in(section->st_shndx, rela->r_addend);
	u32 type = GELF_R_TYPE(rela->r_info);
	const struct symbol *symbol;

	/* These count from the end of the instruction, which is usually that of the operand. */
	if (module->file.header.e_machine == EM_X86_64 &&
	    (type == R_X86_64_PC32 || type == R_X86_64_PLT32))
		addr += sizeof(u32);
	symbol = symtab__find(&module->symbols, addr);
	return symbol && (symbol->start == addr || !symbol->is_variable) ? symbol->name : NULL;
}

static int add_relocations(struct module_file *module, const struct relocations *list)
{
	GElf_Rela rela;
	GElf_Sym sym;

	for (int i = 0; i < INT_MAX && gelf_getrela(list->entries, i, &rela); i++) {
		struct module_relocation relocation = {
			addr_in(elf_ndxscn(list->target.scn), rela.r_offset),
			elf_names__at(&list->names, GELF_R_SYM(rela.r_info), &sym),
		};

		if (relocation.name && !*relocation.name)
			relocation.name = name_in_section(module, &rela, &sym);
		if (array__push(&module->relocations, relocation))
			return -ENOMEM;
	}
	return 0;
}

static int compare_relocations(const void *a, const void *b)
{
	return compare(((const struct module_relocation *)a)->addr,
		       ((const struct module_relocation *)b)->addr);
}

/* Sections can overlap, so a small file could otherwise ask for any number of relocations. */
static bool spend(size_t *budget, const struct relocations *list)
{
	if (list->entries->d_size > *budget)
		return false;
	*budget -= list->entries->d_size;
	return true;
}

int module_file__read_code(struct module_file *module)
{
	struct relocations list;
	size_t budget;
	int err;

	if (!module->file.elf || !elf_rawfile(module->file.elf, &budget))
		return 0;
	err = read_symbols(module);
	for (size_t i = 1; !err && elf_getscn(module->file.elf, i); i++) {
		if (relocations__init(&list, &module->file, i) &&
		    (list.target.header.sh_flags & SHF_EXECINSTR) && spend(&budget, &list))
			err = add_relocations(module, &list);
	}
	array__sort(&module->relocations, compare_relocations);
	return err;
}

/* The size of the word that a relocation of DWARF sets, or 0 if it does something else. */
static u32 word_size(u16 machine, u32 type)
{
	static const struct {
		u16 machine, narrow, wide;
	} types[] = {
		{ EM_X86_64, R_X86_64_32, R_X86_64_64 },
		{ EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64 },
		{ EM_S390, R_390_32, R_390_64 },
		{ EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (types[i].machine == machine)
			return type == types[i].wide ? 8 : type == types[i].narrow ? 4 : 0;
	}
	return 0;
}

static void relocate(const struct elf_file *file, const struct relocations *list)
{
	bool is_big = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	GElf_Rela rela;
	Elf_Data *data;
	GElf_Sym sym;

	if (list->target.header.sh_flags & SHF_COMPRESSED)
		elf_compress(list->target.scn, 0, 0);
	data = elf_getdata(list->target.scn, NULL);

	for (int i = 0; data && data->d_buf && i < INT_MAX && gelf_getrela(list->entries, i, &rela);
	     i++) {
		u32 size = word_size(file->header.e_machine, GELF_R_TYPE(rela.r_info));
		u64 value;

		if (size > data->d_size || rela.r_offset > data->d_size - size ||
		    !elf_names__at(&list->names, GELF_R_SYM(rela.r_info), &sym))
			continue;

		/* Narrow words are offsets in other sections of DWARF, and get only the lower half. */
		value = addr_in(sym.st_shndx, sym.st_value + rela.r_addend);
		for (u32 n = 0; n < size; n++, value >>= 8)
			((u8 *)data->d_buf)[rela.r_offset + (is_big ? size - 1 - n : n)] = value;
	}
}

int module_file__read_lines(struct module_file *module)
{
	struct elf_file *file = &module->file;
	struct relocations list;
	const char *image;
	size_t size;
	void *copy;
	int err;

	image = file->elf ? elf_rawfile(file->elf, &size) : NULL;

	/* On RISC-V, the linker also computes the distances between lines. */
	if (!image || file->header.e_machine == EM_RISCV)
		return 0;

	/* The file may be mapped for reading only. */
	copy = malloc(size);
	if (!copy)
		return -ENOMEM;
	memcpy(copy, image, size);
	elf_file__close(file);
	err = elf_file__open_memory(file, copy, size) ?: read_symbols(module);
	if (err)
		return err == -ENOMEM ? err : 0;

	for (size_t i = 1; elf_getscn(file->elf, i); i++) {
		if (relocations__init(&list, file, i) &&
		    starts_with(elf_file__section_name(file, &list.target.header), ".debug_"))
			relocate(file, &list);
	}
	return dwarf_lines__init(&module->lines, file, NULL);
}

const struct symbol *module_file__function(const struct module_file *module, const char *name)
{
	const struct symbol *found = NULL;

	array__for_each(symbol, &module->symbols.symbols) {
		if (symbol->is_variable || !streq(symbol->name, name))
			continue;
		if (found)
			return NULL;
		found = symbol;
	}
	return found;
}

u64 module_file__offset(const struct module_file *module, u64 addr)
{
	struct elf_section section;

	if (!elf_file__section_at(&module->file, addr >> 32, &section))
		return U64_MAX;
	return section.header.sh_offset + (u32)addr;
}

static int compare_range_to_relocation(const void *key, const void *item)
{
	const u64 *range = key, addr = ((const struct module_relocation *)item)->addr;

	return addr < range[0] ? 1 : addr < range[1] ? 0 : -1;
}

bool module_file__relocation(const struct module_file *module, u64 addr, u32 size,
			     const char **name)
{
	const u64 range[] = { addr, addr + size };
	const struct module_relocation *found;

	if (!module->relocations.nr)
		return false;
	found = bsearch(range, module->relocations.items, module->relocations.nr, sizeof(*found),
			compare_range_to_relocation);
	*name = found ? found->name : NULL;
	return found;
}
