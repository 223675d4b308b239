// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads .BTF.ext, which libbpf parses but does not give out. It has three tables: functions, lines and
 * CO-RE relocations. Each is a record size, and then for each section of code its name and its records.
 */
#include <bpf/btf.h>
#include <limits.h>

#include "symbol/bpf/bpf-object.h"

/* Any number of records can share one string, so its length must be bounded for time to be linear. */
#define MAX_TEXT PATH_MAX

static bool is_short(const char *text)
{
	return text && strnlen(text, MAX_TEXT) < MAX_TEXT;
}

struct ext_reader {
	struct bpf_object_file *file;
	struct hash_index by_name; /* the sections of code */
};

/* @in is over the rest of one record, which is about instruction @slot of @section. */
typedef int record_fn(struct bpf_object_file *file, struct code_section *section, u32 slot,
		      struct cursor *in);

static int add_func(struct bpf_object_file *file, struct code_section *section, u32 slot,
		    struct cursor *in)
{
	const struct btf_type *type;
	const char *name;
	u32 id;

	type = cursor__u32(in, &id) ? btf__type_by_id(file->btf, id) : NULL;
	name = type ? btf__name_by_offset(file->btf, type->name_off) : NULL;
	return is_short(name) ?
		       array__push(&file->funcs, (struct object_func){ name, section, slot }) :
		       -EBADMSG;
}

static int add_line(struct bpf_object_file *file, struct code_section *section, u32 slot,
		    struct cursor *in)
{
	struct bpf_line_info info = { slot };
	struct bpf_line line;

	if (!cursor__u32(in, &info.file_name_off) || !cursor__u32(in, &info.line_off) ||
	    !cursor__u32(in, &info.line_col) ||
	    (section->lines.nr && section->lines.items[section->lines.nr - 1].insn > slot))
		return -EBADMSG;
	line = bpf_line__of(&info, file->btf);
	return is_short(line.file) ? array__push(&section->lines, line) : -EBADMSG;
}

static int add_relocation(struct bpf_object_file *file __unused_arg, struct code_section *section,
			  u32 slot, struct cursor *in __unused_arg)
{
	section->flags[slot] |= SLOT_IS_RELOCATED;
	return 0;
}

static int read_section(struct ext_reader *reader, struct cursor *in, u32 record_size,
			record_fn *fn)
{
	struct code_section *section;
	u32 name_offset, nr, offset;
	const void *records;
	const char *name;
	int err = 0;

	if (!cursor__u32(in, &name_offset) || !cursor__u32(in, &nr) ||
	    !cursor__array(in, nr, record_size, &records))
		return -EBADMSG;
	name = btf__name_by_offset(reader->file->btf, name_offset);
	section = is_short(name) ? hash_index__first(&reader->by_name, hash_string(name)) : NULL;

	for (u32 i = 0; section && !err && i < nr; i++) {
		struct cursor record = cursor__over((const u8 *)records + (size_t)i * record_size,
						    record_size, in->swap);

		if (!cursor__u32(&record, &offset) ||
		    offset / BYTECODE_SLOT_SIZE >= section->code.nr_slots)
			return -EBADMSG;
		err = fn(reader->file, section, offset / BYTECODE_SLOT_SIZE, &record);
	}
	return err;
}

/* @header is at the table's offset and size, which count from the start of @body. */
static int read_table(struct ext_reader *reader, struct cursor *header, struct cursor body,
		      record_fn *fn)
{
	u32 offset, size, record_size;
	const void *bytes;
	int err = 0;

	/* An older header has no field for the last table. */
	if (!cursor__u32(header, &offset) || !cursor__u32(header, &size) || !size)
		return 0;
	if (!cursor__skip(&body, offset) || !cursor__bytes(&body, size, &bytes))
		return -EBADMSG;

	body = cursor__over(bytes, size, body.swap);
	if (!cursor__u32(&body, &record_size))
		return -EBADMSG;
	while (!err && cursor__left(&body))
		err = read_section(reader, &body, record_size, fn);
	return err;
}

static int index_sections(struct ext_reader *reader)
{
	struct bpf_object_file *file = reader->file;
	struct elf_section section;

	for (size_t i = 1; i < file->nr_sections; i++) {
		const char *name;
		u64 hash;

		if (!file->sections[i].flags || !elf_file__section_at(&file->elf, i, &section))
			continue;
		name = elf_file__section_name(&file->elf, &section.header);
		hash = hash_bytes(0, name, strnlen(name, MAX_TEXT));
		if (!hash_index__first(&reader->by_name, hash) &&
		    hash_index__add(&reader->by_name, hash, &file->sections[i]))
			return -ENOMEM;
	}
	return 0;
}

static int read_ext(struct bpf_object_file *file, const Elf_Data *data)
{
	bool is_big_endian = file->elf.header.e_ident[EI_DATA] == ELFDATA2MSB;
	struct cursor body = cursor__over(data->d_buf, data->d_size,
					  is_big_endian != HOST_IS_BIG_ENDIAN);
	struct ext_reader reader = { file };
	struct cursor header = body;
	u32 header_size;
	u16 magic;
	int err;

	if (!cursor__u16(&header, &magic) || magic != BTF_MAGIC ||
	    !cursor__skip(&header, sizeof(u16)) || !cursor__u32(&header, &header_size) ||
	    header_size < header.at || !cursor__skip(&body, header_size))
		return -EBADMSG;
	header.size = header_size;

	err = index_sections(&reader);
	err = err ?: read_table(&reader, &header, body, add_func);
	err = err ?: read_table(&reader, &header, body, add_line);
	err = err ?: read_table(&reader, &header, body, add_relocation);
	hash_index__deinit(&reader.by_name);
	return err;
}

static int compare_places(const void *left, const void *right)
{
	const struct object_func *a = left, *b = right;

	return compare(a->section->addr, b->section->addr) ?: compare(a->first_slot, b->first_slot);
}

static int compare_names(const void *left, const void *right)
{
	const struct object_func *a = left, *b = right;

	return strcmp(a->name, b->name) ?: compare_places(a, b);
}

/* A function lasts until the next one of its section. */
static void delimit_funcs(struct bpf_object_file *file)
{
	size_t line = 0;

	array__sort(&file->funcs, compare_places);
	array__for_each(func, &file->funcs) {
		const struct code_section *section = func->section;
		bool is_last = func + 1 == file->funcs.items + file->funcs.nr ||
			       func[1].section != section;

		func->end_slot = is_last ? section->code.nr_slots : func[1].first_slot;
		for (; line < section->lines.nr && section->lines.items[line].insn < func->end_slot;
		     line++) {
			if (section->lines.items[line].insn < func->first_slot)
				continue;
			func->lines = func->lines ?: &section->lines.items[line];
			func->nr_lines++;
		}
		line = is_last ? 0 : line;
	}
	array__sort(&file->funcs, compare_names);
}

static const Elf_Data *bytes_of(const struct bpf_object_file *file, const char *name)
{
	struct elf_section section;
	const Elf_Data *data;

	data = elf_file__section(&file->elf, name, &section) ? elf_rawdata(section.scn, NULL) :
							       NULL;
	return data && data->d_buf ? data : NULL;
}

int bpf_object_file__read_btf(struct bpf_object_file *file)
{
	const Elf_Data *types = bytes_of(file, ".BTF"), *ext = bytes_of(file, ".BTF.ext");
	int err;

	/* It was compiled without -g. */
	if (!types || !ext)
		return 0;
	file->btf = btf__new(types->d_buf, types->d_size);
	if (!file->btf)
		return errno == ENOMEM ? -ENOMEM :
					 bpf_object_file__fail(file, "its BTF cannot be read");

	err = read_ext(file, ext);
	if (err) {
		file->funcs.nr = 0;
		return err == -EBADMSG ?
			       bpf_object_file__fail(file, "its .BTF.ext cannot be read") :
			       err;
	}
	delimit_funcs(file);
	return 0;
}
