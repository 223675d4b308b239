// SPDX-License-Identifier: GPL-2.0-only
/* Names each stub of a procedure linkage table after the relocation of the slot that it jumps by. */
#include <limits.h>

#include "base/bytes.h"
#include "symbol/elf/elf-symbols.h"

struct slot {
	u64 addr;
	const char *target; /* "" if the relocation has no symbol */
	u64 resolver; /* of an ifunc, or 0 */
};

typedef ARRAY(struct slot) slot_list;

struct plt {
	const struct elf_file *file;
	const struct symtab *functions;
	struct arena *names;
	struct symtab stubs;
};

static bool is_x86(const struct plt *plt)
{
	return plt->file->header.e_machine == EM_X86_64 || plt->file->header.e_machine == EM_386;
}

static int compare_slots(const void *a, const void *b)
{
	return compare(((const struct slot *)a)->addr, ((const struct slot *)b)->addr);
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}

static int read_slots(const struct plt *plt, const char *name, bool only_named, slot_list *slots)
{
	struct elf_section section, table;
	struct elf_names names;
	GElf_Rela rela;
	Elf_Data *data;

	data = elf_file__section(plt->file, name, &section) ? elf_getdata(section.scn, NULL) : NULL;
	if (!data || !elf_file__section_at(plt->file, section.header.sh_link, &table) ||
	    !elf_names__init(&names, plt->file, &table))
		return 0;

	for (int i = 0; i < INT_MAX && read_relocation(data, i, &rela); i++) {
		struct slot slot = { .addr = rela.r_offset };
		GElf_Sym sym;

		if (only_named && GELF_R_TYPE(rela.r_info) != R_X86_64_GLOB_DAT)
			continue;
		slot.target = elf_names__at(&names, GELF_R_SYM(rela.r_info), &sym) ?: "";
		if (plt->file->header.e_machine == EM_X86_64 &&
		    GELF_R_TYPE(rela.r_info) == R_X86_64_IRELATIVE)
			slot.resolver = rela.r_addend;
		if (array__push(slots, slot))
			return -ENOMEM;
	}

	/* On x86 the relocations of ifuncs come last, wherever their stubs are. */
	if (is_x86(plt))
		array__sort(slots, compare_slots);
	return 0;
}

static const char *target_of(const struct plt *plt, const struct slot *slot)
{
	const struct symbol *ifunc;
	u64 offset;

	if (*slot->target)
		return slot->target;
	if (!slot->resolver || !elf_file__offset_of(plt->file, slot->resolver, &offset))
		return NULL;
	ifunc = symtab__find(plt->functions, offset);
	return ifunc && ifunc->start == offset && ifunc->is_ifunc ? ifunc->name : NULL;
}

static int add_stub(struct plt *plt, u64 offset, u64 size, const struct slot *slot)
{
	struct symbol stub = { .start = offset, .end = offset + size, .is_plt = true };

	stub.name = slot ? target_of(plt, slot) : NULL;
	stub.name = stub.name ?: arena__printf(plt->names, "offset_%#llx", offset);
	return stub.name ? symtab__add(&plt->stubs, stub) : -ENOMEM;
}

/* An x86-64 stub is "[endbr64] [bnd] jmp *slot(%rip)". */
static u64 slot_of_stub(const u8 *code, size_t size, u64 addr)
{
	const u8 *jump = memmem(code, size, "\xff\x25", 2), *end = jump + (jump ? 6 : 0);

	if (!jump || end > code + size)
		return 0;
	return addr + (end - code) + (s32)load_u32(jump + 2, HOST_IS_BIG_ENDIAN);
}

/* These are for functions whose address is also taken, and so is never bound lazily. */
static int add_got_stubs(struct plt *plt)
{
	slot_list found_slots __autofree_array = {};
	struct elf_section section;
	Elf_Data *code;
	u64 size;
	int err = 0;

	if (!elf_file__section(plt->file, ".plt.got", &section))
		return 0;
	size = section.header.sh_entsize;
	code = elf_rawdata(section.scn, NULL);
	if (size < 8 || !code)
		return 0;
	if (plt->file->header.e_machine == EM_X86_64)
		err = read_slots(plt, ".rela.dyn", true, &found_slots);

	for (u64 at = 0; !err && size <= code->d_size - at; at += size) {
		struct slot key = {
			slot_of_stub((u8 *)code->d_buf + at, size, section.header.sh_addr + at),
		};
		const struct slot *slot = NULL;

		if (found_slots.nr)
			slot = bsearch(&key, found_slots.items, found_slots.nr, sizeof(key),
				       compare_slots);
		err = add_stub(plt, section.header.sh_offset + at, size, slot);
	}
	return err;
}

struct stub_sizes {
	u64 header, entry;
};

static struct stub_sizes stub_sizes(const struct plt *plt, const GElf_Shdr *section)
{
	u64 size = section->sh_entsize;

	switch (plt->file->header.e_machine) {
	case EM_ARM:
		return (struct stub_sizes){ 20, 12 };
	case EM_AARCH64:
	case EM_RISCV:
		return (struct stub_sizes){ 32, 16 };
	case EM_386:
	case EM_X86_64:
		if (size != 8 && size != 16)
			size = section->sh_addralign == 8 ? 8 : 16;
		fallthrough;
	default:
		return (struct stub_sizes){ size, size };
	}
}

static int add_lazy_stubs(struct plt *plt, const GElf_Shdr *lazy)
{
	struct stub_sizes sizes = stub_sizes(plt, lazy);
	struct symbol header = { lazy->sh_offset, lazy->sh_offset + sizes.header, ".plt" };
	slot_list found_slots __autofree_array = {};
	struct elf_section second;
	u64 offset = header.end;
	int err;

	if (!sizes.entry)
		return 0;
	err = read_slots(plt, ".rela.plt", false, &found_slots);
	err = err ?: read_slots(plt, ".rel.plt", false, &found_slots);

	/* With branch tracking, calls go to a second table, and the first only binds. */
	if (is_x86(plt) && elf_file__section(plt->file, ".plt.sec", &second)) {
		sizes = stub_sizes(plt, &second.header);
		header.end = header.start + lazy->sh_size;
		offset = second.header.sh_offset;
	} else if (found_slots.nr * sizes.entry == lazy->sh_size) {
		offset = header.end = header.start;
	}

	if (!err && header.end != header.start)
		err = symtab__add(&plt->stubs, header);
	for (size_t i = 0; !err && i < found_slots.nr; i++)
		err = add_stub(plt, offset + i * sizes.entry, sizes.entry, &found_slots.items[i]);
	return err;
}

int symtab__add_plt(struct symtab *symtab, const struct elf_file *code, struct arena *names)
{
	struct plt plt = { .file = code, .functions = symtab, .names = names };
	struct elf_section lazy;
	struct symbol *before;
	int err;

	if (!symtab->symbols.nr || !elf_file__section(code, ".plt", &lazy))
		return 0;

	/* _init has no size, and so was stretched over the stubs. */
	before = symtab__find(symtab, lazy.header.sh_offset);
	if (before && before->start < lazy.header.sh_offset)
		before->end = lazy.header.sh_offset;

	err = add_lazy_stubs(&plt, &lazy.header);
	if (!err && is_x86(&plt))
		err = add_got_stubs(&plt);
	for (size_t i = 0; !err && i < plt.stubs.symbols.nr; i++)
		err = symtab__add(symtab, plt.stubs.symbols.items[i]);

	symtab__deinit(&plt.stubs);
	return err ?: symtab__sort(symtab);
}
