// SPDX-License-Identifier: GPL-2.0-only
/*
 * In an object that has not been linked, every section starts at address 0, so the DWARF of different
 * programs overlaps. Only the relocations say which section an address is in. We give each section of
 * code an address of its own and apply them, as a linker would. libdw can then read it as usual.
 */
#include "symbol/bpf/bpf-object.h"

#include <bpf/btf.h>

#include "base/file.h"
#include "symbol/elf/unpack.h"

/* Later than the C library's <elf.h>. Before LLVM 13, DWARF used R_BPF_64_64 and R_BPF_64_32. */
#define RELOCATION_ABS64 2
#define RELOCATION_ABS32 3

#define MAX_SECTIONS 0xff00

static bool is_swapped(const u8 *ident)
{
	return (ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
}

static bool is_bpf_header(const Elf64_Ehdr *header)
{
	bool swap = is_swapped(header->e_ident);

	return !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 &&
	       load_u16(&header->e_type, swap) == ET_REL &&
	       load_u16(&header->e_machine, swap) == EM_BPF;
}

static bool read_header(int fd, u64 offset, Elf64_Ehdr *header)
{
	return file__pread_full(fd, header, sizeof(*header), offset) == sizeof(*header) &&
	       is_bpf_header(header);
}

bool bpf_object_file__starts_at(int fd, u64 offset)
{
	return read_header(fd, offset, &(Elf64_Ehdr){});
}

u64 bpf_object_file__size_at(int fd, u64 offset)
{
	__autofree Elf64_Shdr *sections = NULL;
	Elf64_Ehdr header;
	u64 table, size;
	ssize_t len;
	bool swap;
	u16 nr;

	if (!read_header(fd, offset, &header))
		return 0;

	swap = is_swapped(header.e_ident);
	table = load_u64(&header.e_shoff, swap);
	nr = load_u16(&header.e_shnum, swap);
	len = nr * (ssize_t)sizeof(*sections);
	sections = table < MAX_BPF_OBJECT_SIZE && nr ? malloc(len) : NULL;
	if (!sections || file__pread_full(fd, sections, len, offset + table) != len)
		return 0;

	/* clang puts the table of sections last, but other tools need not. */
	size = table + len;
	for (u16 i = 0; i < nr; i++) {
		if (load_u32(&sections[i].sh_type, swap) != SHT_NOBITS)
			size = max(size, load_u64(&sections[i].sh_offset, swap) +
						 load_u64(&sections[i].sh_size, swap));
	}
	return size <= MAX_BPF_OBJECT_SIZE ? size : 0;
}

/* It is read, and not mapped, so that a file that is cut short meanwhile cannot raise SIGBUS. */
static int read_image(struct bpf_object_file *file, int fd, u64 offset, u64 size)
{
	void *image __autofree = NULL;
	ssize_t len;
	int err;

	if (size > MAX_BPF_OBJECT_SIZE)
		return bpf_object_file__fail(file, "it is larger than 256 MiB");
	image = malloc(size + 1);
	len = image ? file__pread_full(fd, image, size, offset) : -ENOMEM;
	if (len < 0 || !image)
		return (int)min(len, -1);
	if (len < (ssize_t)sizeof(Elf64_Ehdr) || !is_bpf_header(image))
		return bpf_object_file__fail(file, "it does not start as a BPF object does");

	err = elf_file__open_memory(&file->elf, take_pointer(image), len);
	if (err == -ENOMEM)
		return err;
	if (err || elf_getshdrnum(file->elf.elf, &file->nr_sections) || !file->nr_sections ||
	    file->nr_sections > MAX_SECTIONS)
		return bpf_object_file__fail(file,
					     "its sections cannot be read, as if it were cut short");
	return 0;
}

static int add_code(struct bpf_object_file *file, size_t index, const Elf_Data *data)
{
	struct code_section *section = &file->sections[index];
	struct bytecode *code = &section->code;

	*code = (struct bytecode){ data->d_buf, data->d_size / BYTECODE_SLOT_SIZE,
				   file->elf.header.e_ident[EI_DATA] == ELFDATA2MSB };
	section->addr = (u64)index << 32;
	section->flags = calloc(code->nr_slots + 1, 1);
	if (!section->flags)
		return -ENOMEM;

	for (u32 slot = 0; slot < code->nr_slots; slot++) {
		struct bytecode_insn insn = bytecode__at(code, slot);
		s32 distance;

		if (bytecode_insn__jumps(&insn, &distance) && slot + 1 + distance < code->nr_slots)
			section->flags[slot + 1 + distance] |= SLOT_IS_TARGET;
	}
	return 0;
}

static int find_code(struct bpf_object_file *file)
{
	struct elf_section section;
	u64 total = 0;

	file->sections = calloc(file->nr_sections, sizeof(*file->sections));
	if (!file->sections)
		return -ENOMEM;

	for (size_t i = 1; i < file->nr_sections; i++) {
		Elf_Data *data;

		if (!elf_file__section_at(&file->elf, i, &section) ||
		    !(section.header.sh_flags & SHF_EXECINSTR) || !section.header.sh_size)
			continue;
		data = elf_rawdata(section.scn, NULL);

		/* Sections may overlap, so their sum can be far more than the file's size. */
		total += section.header.sh_size;
		if (!data || !data->d_buf || total > MAX_BPF_OBJECT_SIZE)
			return bpf_object_file__fail(file, "its code cannot be read");
		if (add_code(file, i, data))
			return -ENOMEM;
	}
	return 0;
}

int bpf_object_file__read(struct bpf_object_file *file, const char *path, int fd, u64 offset,
			  u64 size)
{
	*file = (struct bpf_object_file){ strdup(path) };
	if (!file->path)
		return -ENOMEM;
	return read_image(file, fd, offset, size) ?:
		       find_code(file)		  ?:
						    bpf_object_file__read_btf(file);
}

void bpf_object_file__close(struct bpf_object_file *file)
{
	for (size_t i = 0; file->sections && i < file->nr_sections; i++) {
		free(file->sections[i].flags);
		array__deinit(&file->sections[i].lines);
	}
	free(file->sections);
	free(file->path);
	array__deinit(&file->funcs);
	dwarf_lines__deinit(&file->dwarf);
	btf__free(file->btf);
	elf_file__close(&file->elf);
	*file = (struct bpf_object_file){};
}

const struct object_func *bpf_object_file__find(const struct bpf_object_file *file,
						const char *name)
{
	size_t low = 0, high = file->funcs.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(file->funcs.items[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == file->funcs.nr || !streq(file->funcs.items[low].name, name))
		return NULL;
	return &file->funcs.items[low];
}

/* BPF relocations keep their addend in the place that they change. */
static bool add_to_word(Elf_Data *target, const GElf_Rel *relocation, u64 value, bool swap)
{
	u32 type = GELF_R_TYPE(relocation->r_info);
	bool is_wide = type == RELOCATION_ABS64 || type == R_BPF_64_64;
	size_t size = is_wide ? sizeof(u64) : sizeof(u32);
	u8 *at;

	if (!is_wide && type != RELOCATION_ABS32 && type != R_BPF_64_32)
		return type == R_BPF_NONE;
	if (target->d_size < size || relocation->r_offset > target->d_size - size)
		return false;

	at = (u8 *)target->d_buf + relocation->r_offset;
	if (is_wide)
		memcpy(at, &(u64){ load_u64(at, swap) + value }, size);
	else
		memcpy(at, &(u32){ load_u32(at, swap) + value }, size);
	if (swap)
		reverse_bytes(at, size);
	return true;
}

static bool relocate(struct bpf_object_file *file, const struct elf_section *list,
		     struct elf_section *section)
{
	Elf_Data *relocations = elf_getdata(list->scn, NULL), *target;
	Elf_Data *symbols = elf_getdata(elf_getscn(file->elf.elf, list->header.sh_link), NULL);
	GElf_Rel relocation;
	GElf_Sym symbol;

	if (elf_file__unpack(&file->elf, section))
		return false;
	target = elf_getdata(section->scn, NULL);
	if (!relocations || !symbols || !target || !target->d_buf)
		return false;

	for (int i = 0; gelf_getrel(relocations, i, &relocation); i++) {
		if (!gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
			return false;
		if (symbol.st_shndx < file->nr_sections)
			symbol.st_value += file->sections[symbol.st_shndx].addr;
		if (!add_to_word(target, &relocation, symbol.st_value,
				 is_swapped(file->elf.header.e_ident)))
			return false;
	}
	return true;
}

static bool is_debug_section(const struct bpf_object_file *file, const struct elf_section *section)
{
	return starts_with(elf_file__section_name(&file->elf, &section->header), ".debug_");
}

/* What the DWARF and its relocations come to, once they are uncompressed. */
static u64 debug_size(const struct bpf_object_file *file)
{
	struct elf_section section;
	GElf_Chdr packed;
	u64 size = 0;

	for (size_t i = 1; i < file->nr_sections; i++) {
		if (!elf_file__section_at(&file->elf, i, &section))
			continue;
		if (gelf_getchdr(section.scn, &packed))
			size += min(packed.ch_size, 2 * MAX_BPF_OBJECT_SIZE);
		else if (section.header.sh_type == SHT_REL || is_debug_section(file, &section))
			size += min(section.header.sh_size, 2 * MAX_BPF_OBJECT_SIZE);
	}
	return size;
}

static int read_dwarf(struct bpf_object_file *file)
{
	struct elf_section list, section;

	if (!elf_file__has(&file->elf, ".debug_info"))
		return -ENODATA;
	if (debug_size(file) > MAX_BPF_OBJECT_SIZE)
		return bpf_object_file__fail(file, "its DWARF is larger than 256 MiB");

	for (size_t i = 1; i < file->nr_sections; i++) {
		if (elf_file__section_at(&file->elf, i, &list) && list.header.sh_type == SHT_REL &&
		    elf_file__section_at(&file->elf, list.header.sh_info, &section) &&
		    is_debug_section(file, &section) && !relocate(file, &list, &section))
			return bpf_object_file__fail(file,
						     "the relocations of its DWARF are wrong");
	}
	return dwarf_lines__init(&file->dwarf, &file->elf, NULL);
}

int bpf_object_file__inlines(struct bpf_object_file *file, const struct object_func *func,
			     struct dwarf_inlines *inlines)
{
	u64 addr = func->section->addr + (u64)func->first_slot * BYTECODE_SLOT_SIZE;
	int err;

	if (!file->has_read_dwarf)
		file->dwarf_err = read_dwarf(file);
	file->has_read_dwarf = true;
	if (file->dwarf_err)
		return file->dwarf_err;

	err = dwarf_lines__inlines(&file->dwarf, addr, inlines);
	return err == -EBADMSG ? bpf_object_file__fail(file, "its DWARF cannot be read") : err;
}
