// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/elf-symbols.h"

#include "symbol/elf/eh-frame-index.h"

#define CODE_FLAGS (SHF_ALLOC | SHF_EXECINSTR)

struct section_use {
	bool has_symbols;
	bool has_labels;
	u64 shift; /* from a symbol's value to its start, unless a segment says otherwise */
};

struct source {
	const struct elf_file *named;
	const struct elf_file *code; /* NULL unless addresses become offsets */
	ARRAY(struct section_use) sections;
};

static int find_sections(struct source *source)
{
	GElf_Shdr header;

	for (size_t i = 0; gelf_getshdr(elf_getscn(source->named->elf, i), &header); i++) {
		const char *name = elf_file__section_name(source->named, &header);
		struct section_use use = {
			.has_symbols = header.sh_flags & SHF_ALLOC,
			.has_labels = strstr(name, "text") || strstr(name, "data"),
		};

		/* A debug file has the same sections, but not at the same offsets. */
		if (source->code && gelf_getshdr(elf_getscn(source->code->elf, i), &header))
			use.shift = header.sh_offset - header.sh_addr;
		if (array__push(&source->sections, use))
			return -ENOMEM;
	}
	return 0;
}

/* "$x" and its like only say which instruction set follows, and ".L0" is left there for the linker. */
static bool is_mapping_symbol(const struct source *source, const char *name)
{
	u16 machine = source->named->header.e_machine;

	if (machine == EM_RISCV)
		return starts_with(name, "$x") || starts_with(name, "$d") ||
		       starts_with(name, ".L");
	return (machine == EM_ARM || machine == EM_AARCH64) && name[0] == '$' && name[1] &&
	       strchr("adtx", name[1]) && (!name[2] || name[2] == '.');
}

static bool is_wanted(const struct source *source, const GElf_Sym *sym)
{
	u8 visibility = GELF_ST_VISIBILITY(sym->st_other);

	if (sym->st_shndx >= min(source->sections.nr, SHN_LORESERVE) || !sym->st_name ||
	    !source->sections.items[sym->st_shndx].has_symbols)
		return false;

	switch (GELF_ST_TYPE(sym->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return true;
	case STT_NOTYPE:
		return source->sections.items[sym->st_shndx].has_labels &&
		       visibility != STV_HIDDEN && visibility != STV_INTERNAL;
	default:
		return false;
	}
}

/* In the first ppc64 ABI, a function's symbol is at a descriptor that points to its code. */
static u64 follow_descriptor(const struct elf_file *code, u64 addr)
{
	bool swap = (code->header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
	struct elf_section opd;
	Elf_Data *data = elf_file__section(code, ".opd", &opd) ? elf_rawdata(opd.scn, NULL) : NULL;

	if (!data || data->d_size < sizeof(u64) ||
	    addr - opd.header.sh_addr > data->d_size - sizeof(u64))
		return addr;
	return load_u64((u8 *)data->d_buf + (addr - opd.header.sh_addr), swap);
}

static u64 start_of(const struct source *source, const GElf_Sym *sym)
{
	const GElf_Ehdr *header = &source->named->header;
	u64 addr = sym->st_value, offset;

	/* The lowest bit marks Thumb code. */
	if (header->e_machine == EM_ARM && GELF_ST_TYPE(sym->st_info) == STT_FUNC)
		addr &= ~1ULL;
	if (header->e_machine == EM_PPC64 && (header->e_flags & EF_PPC64_ABI) != 2)
		addr = follow_descriptor(source->code ?: source->named, addr);

	if (source->code && elf_file__offset_of(source->code, addr, &offset))
		return offset;
	return addr + source->sections.items[sym->st_shndx].shift;
}

static int add_table(struct symtab *symtab, const struct source *source, const char *table)
{
	struct elf_section section;
	struct elf_names names;
	const char *name;
	GElf_Sym sym;

	if (!elf_file__section(source->named, table, &section) ||
	    !elf_names__init(&names, source->named, &section))
		return 0;

	for (size_t i = 0; (name = elf_names__at(&names, i, &sym)); i++) {
		struct symbol symbol = {
			.name = name,
			.binding = GELF_ST_BIND(sym.st_info),
			.is_ifunc = GELF_ST_TYPE(sym.st_info) == STT_GNU_IFUNC,
			.is_variable = GELF_ST_TYPE(sym.st_info) == STT_OBJECT,
		};

		if (!is_wanted(source, &sym) || is_mapping_symbol(source, name))
			continue;
		symbol.start = start_of(source, &sym);
		symbol.end = symbol.start + sym.st_size;
		if (symtab__add(symtab, symbol))
			return -ENOMEM;
	}
	return symtab__sort(symtab);
}

int symtab__add_program(struct symtab *symtab, const struct elf_file *named,
			const struct elf_file *code, bool demangles)
{
	const struct {
		const struct elf_file *file;
		const char *name;
	} tables[] = { { named, ".symtab" }, { code, ".dynsym" } };
	int err = 0;

	/* One after the other, as in perf, since the order decides between aliases. */
	for (size_t i = 0; !err && i < ARRAY_SIZE(tables); i++) {
		struct source source = { .named = tables[i].file, .code = code };

		err = find_sections(&source) ?: add_table(symtab, &source, tables[i].name);
		symtab__finish(symtab, demangles);
		array__deinit(&source.sections);
	}
	return err;
}

/* How far a symbol without a size can be trusted to reach from @addr. */
static u64 most_size(const struct eh_frame_index *functions, u64 addr, bool is_stripped)
{
	u64 start, size;

	/* Where few symbols are left, only the unwind rules of the function itself vouch for more. */
	if (is_stripped)
		return eh_frame_index__next(functions, addr, &start, &size) && start == addr ?
			       max(size, 1) :
			       1;
	return eh_frame_index__next(functions, addr + 1, &start, &size) ? start - addr : U64_MAX;
}

void symtab__trim(struct symtab *symtab, const struct elf_file *code, bool is_stripped)
{
	struct eh_frame_index functions = eh_frame_index__of(code);
	u64 addr;

	array__for_each(symbol, &symtab->symbols) {
		if (symbol->is_stretched && elf_file__addr_of(code, symbol->start, &addr))
			symbol->end = symbol->start + min(symbol->end - symbol->start,
							  most_size(&functions, addr, is_stripped));
	}
}

int symtab__add_vmlinux(struct symtab *symtab, const struct elf_file *vmlinux)
{
	struct source source = { .named = vmlinux };
	int err = find_sections(&source) ?: add_table(symtab, &source, ".symtab");

	array__deinit(&source.sections);
	return err;
}

/* The kernel loads the code that outlives initialization first, section after section. */
static void lay_out_module(struct source *source)
{
	u64 size = 0;

	for (size_t i = 0; i < source->sections.nr; i++) {
		struct section_use *use = &source->sections.items[i];
		GElf_Shdr header = {};

		gelf_getshdr(elf_getscn(source->named->elf, i), &header);
		use->has_symbols = (header.sh_flags & CODE_FLAGS) == CODE_FLAGS &&
				   !starts_with(elf_file__section_name(source->named, &header),
						".init");
		if (!use->has_symbols)
			continue;
		use->shift = round_up(size, max(header.sh_addralign, 1));
		size = use->shift + header.sh_size;
	}
}

int symtab__add_module(struct symtab *symtab, const struct elf_file *module)
{
	struct source source = { .named = module };
	int err = find_sections(&source);

	lay_out_module(&source);
	err = err ?: add_table(symtab, &source, ".symtab");
	symtab__finish(symtab, false);
	array__deinit(&source.sections);
	return err;
}
