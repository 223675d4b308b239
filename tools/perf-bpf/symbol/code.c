// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "symbol/code-state.h"
#include "symbol/common/demangle.h"
#include "symbol/elf/build-id.h"

#define KINDS_WITH_CODE (BIT(DSO_FILE) | BIT(DSO_VDSO) | BIT(DSO_KERNEL) | BIT(DSO_MODULE))

void code_reader__deinit(struct code_reader *reader)
{
	array__for_each(file, &reader->files) {
		array__deinit(&(*file)->pointers);
		kernel_table__deinit(&(*file)->vmlinux);
		module_file__close(&(*file)->module);
		module_file__close(&(*file)->module_debug);
	}
	if (reader->running)
		kernel_table__deinit(reader->running);
	kcore__close(&reader->kcore);
	array__deinit(&reader->files);
	hash_index__deinit(&reader->by_dso);
	arena__deinit(&reader->arena);
}

/* NULL when out of memory. */
static struct code_file *file_of(struct code_reader *reader, const struct dso *dso)
{
	struct code_file *file = hash_index__find_u64(&reader->by_dso, (uintptr_t)dso);
	struct place place;

	if (file)
		return file;

	/* Naming any address opens the object and reads its symbols. */
	file = arena__alloc(&reader->arena, sizeof(*file));
	if (!file || array__push(&reader->files, file) ||
	    symbolizer__name(reader->symbolizer, (struct code_addr){ dso, dso->start }, &place))
		return NULL;
	file->object = symbolizer__object(reader->symbolizer, dso);
	return file->object && !hash_index__add_u64(&reader->by_dso, (uintptr_t)dso, file) ? file :
											     NULL;
}

/* A 64-bit kernel also runs programs of other machines than its own. */
static const char *arch_of(const GElf_Ehdr *header)
{
	switch (header->e_machine) {
	case EM_X86_64:
		return "x86_64";
	case EM_386:
		return "i386";
	case EM_AARCH64:
		return "aarch64";
	case EM_ARM:
		return "arm";
	case EM_S390:
		return "s390x";
	case EM_PPC64:
		return "ppc64";
	case EM_RISCV:
		return header->e_ident[EI_CLASS] == ELFCLASS64 ? "riscv64" : "riscv32";
	default:
		return NULL;
	}
}

void function_code__take(struct function_code *code, const struct elf_file *file, u64 offset)
{
	size_t size;
	const char *image = elf_rawfile(file->elf, &size);

	if (!image || offset >= size)
		return;
	code->bytes = (const u8 *)image + offset;
	code->size = min(code->size, size - offset);
	code->arch = arch_of(&file->header);
	code->is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	code->origin = CODE_FROM_FILE;
}

/* A symbol without a size lasts until the next one, which may be in another section. */
static void cut_at_section_end(struct function_code *code, const struct elf_file *file)
{
	struct elf_section section;

	for (size_t i = 1; elf_getscn(file->elf, i); i++) {
		const GElf_Shdr *header = &section.header;

		if (elf_file__section_at(file, i, &section) && (header->sh_flags & SHF_EXECINSTR) &&
		    code->addr - header->sh_addr < header->sh_size)
			code->size = min(code->size,
					 header->sh_addr + header->sh_size - code->addr);
	}
}

int code_reader__read(struct code_reader *reader, struct function_code *code)
{
	const struct dso *dso = code->start.dso;
	const struct elf_file *file;

	if (!(BIT(dso->kind) & KINDS_WITH_CODE) || code->size > MAX_FUNCTION_SIZE_MIB * MiB)
		return 0;
	code->file = file_of(reader, dso);
	if (!code->file)
		return -ENOMEM;
	if (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE)
		return code_reader__read_kernel(reader, code);

	file = &code->file->object->code;
	if (file->elf && elf_file__addr_of(file, code->start.addr, &code->addr)) {
		cut_at_section_end(code, file);
		function_code__take(code, file, code->start.addr);
	}
	return 0;
}

int code_reader__lines(struct code_reader *reader, const struct function_code *code, u32 offset,
		       struct source_line *lines, int room)
{
	struct code_addr at = { code->start.dso, code->start.addr + offset };

	if (code->module_debug_addr)
		return dwarf_lines__at(&code->file->module_debug.lines,
				       code->module_debug_addr + offset, lines, room);
	return code->file ? symbolizer__lines(reader->symbolizer, at, lines, room) : 0;
}

struct code_addr function_code__locate(const struct function_code *code, u64 addr)
{
	struct code_addr at = { code->start.dso };

	return elf_file__offset_of(&code->file->object->code, addr, &at.addr) ?
		       at :
		       (struct code_addr){};
}

static int compare_pointers(const void *a, const void *b)
{
	return compare(((const struct loaded_pointer *)a)->addr,
		       ((const struct loaded_pointer *)b)->addr);
}

static int read_pointers(struct code_file *file, const char *section_name)
{
	const struct elf_file *elf = &file->object->code;
	struct elf_section section, table;
	struct elf_names names;
	GElf_Rela rela;
	Elf_Data *data;

	data = elf_file__section(elf, section_name, &section) ? elf_getdata(section.scn, NULL) :
								NULL;
	if (!data || !elf_file__section_at(elf, section.header.sh_link, &table) ||
	    !elf_names__init(&names, elf, &table))
		return 0;

	for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &rela); i++) {
		GElf_Sym sym;
		const char *name = elf_names__at(&names, GELF_R_SYM(rela.r_info), &sym);
		struct loaded_pointer pointer = { rela.r_offset, name && *name ? name : NULL,
						  rela.r_addend };

		if (array__push(&file->pointers, pointer))
			return -ENOMEM;
	}
	return 0;
}

/* A pointer anywhere else is a variable, which the program may have changed since it was loaded. */
static bool is_in_offset_table(const struct elf_file *file, u64 addr)
{
	static const char *const tables[] = { ".got", ".got.plt" };
	struct elf_section section;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		if (elf_file__section(file, tables[i], &section) &&
		    addr - section.header.sh_addr < section.header.sh_size)
			return true;
	}
	return false;
}

int function_code__pointer(const struct function_code *code, u64 addr,
			   struct code_reference *reference)
{
	const struct loaded_pointer key = { addr }, *pointer;
	struct code_file *file = code->file;
	struct object *object = file->object;
	guard(object);

	*reference = (struct code_reference){};
	if (!is_in_offset_table(&file->object->code, addr))
		return 0;
	if (!file->has_pointers) {
		if (read_pointers(file, ".rela.dyn") || read_pointers(file, ".rela.plt"))
			return -ENOMEM;
		array__sort(&file->pointers, compare_pointers);
		file->has_pointers = true;
	}
	if (!file->pointers.nr)
		return 0;

	pointer = bsearch(&key, file->pointers.items, file->pointers.nr, sizeof(key),
			  compare_pointers);
	if (pointer && !pointer->name && pointer->target)
		reference->at = function_code__locate(code, pointer->target);
	if (!pointer || !pointer->name)
		return 0;
	reference->name = object__shown_name(file->object, pointer->name, false);
	return reference->name ? 0 : -ENOMEM;
}

bool function_code__is_relocated(const struct function_code *code, u32 offset, u32 size,
				 const char **name)
{
	return code->module_addr &&
	       module_file__relocation(&code->file->module, code->module_addr + offset, size, name);
}

const char *function_code__library(const struct function_code *code, size_t index)
{
	const struct elf_file *file = &code->file->object->code;
	struct elf_section section;
	GElf_Dyn entry;

	if (!file->elf || !elf_file__section(file, ".dynamic", &section))
		return NULL;
	for (int i = 0; i < INT_MAX && gelf_getdyn(elf_getdata(section.scn, NULL), i, &entry);
	     i++) {
		if (entry.d_tag == DT_NEEDED && !index--)
			return elf_strptr(file->elf, section.header.sh_link, entry.d_un.d_val);
	}
	return NULL;
}

/* The symbol table has only one name for each address, so this needs the file's own. */
static int find_export(struct object *object, const char *wanted, struct code_addr *at)
{
	const struct elf_file *file = &object->code;
	struct elf_section section;
	struct elf_names names;
	const char *name;
	u64 addr = 0;
	GElf_Sym sym;
	guard(object);

	if (!file->elf || !elf_file__section(file, ".dynsym", &section) ||
	    !elf_names__init(&names, file, &section))
		return 0;

	for (size_t i = 0; (name = elf_names__at(&names, i, &sym)); i++) {
		if (sym.st_shndx == SHN_UNDEF)
			continue;
		if (may_be_mangled(name))
			name = object__shown_name(object, name, false);
		if (!name)
			return -ENOMEM;
		if (!streq(name, wanted))
			continue;

		/* Only the loader knows which of an ifunc's variants, or of several versions, it took. */
		if (GELF_ST_TYPE(sym.st_info) != STT_FUNC || (addr && addr != sym.st_value))
			return 0;
		addr = sym.st_value;
	}
	if (addr && elf_file__offset_of(file, addr, &at->addr))
		at->dso = object->dso;
	return 0;
}

int code_reader__find(struct code_reader *reader, const struct dso *dso, const char *name,
		      struct code_addr *at)
{
	struct code_file *file = file_of(reader, dso);

	*at = (struct code_addr){};
	if (!file)
		return -ENOMEM;
	if (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE)
		return code_file__find_in_kernel(file, name, at);
	return find_export(file->object, name, at);
}

static bool have_same_bytes(const struct elf_file *a, const struct elf_file *b)
{
	size_t a_size, b_size;
	const char *a_bytes = elf_rawfile(a->elf, &a_size), *b_bytes = elf_rawfile(b->elf, &b_size);

	return a_bytes && b_bytes && a_size == b_size && !memcmp(a_bytes, b_bytes, a_size);
}

bool function_code__stat_original(const struct function_code *code, struct stat *st)
{
	struct elf_file there __cleanup(elf_file__close) = {};
	const struct object *object = code->file ? code->file->object : NULL;

	if (object && object->dso->kind == DSO_KERNEL)
		return object->context->opts.vmlinux && !stat(object->context->opts.vmlinux, st);
	if (!object || object->dso->kind != DSO_FILE || object->dso->path[0] != '/' ||
	    !object->code.elf || elf_file__open(&there, object->dso->path))
		return false;

	/* Files without a build id can only be told apart by their contents. */
	if (object->code.build_id.size ? !build_id__equal(&object->code.build_id, &there.build_id) :
					 !have_same_bytes(&object->code, &there))
		return false;
	return !stat(object->dso->path, st);
}
