// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/split.h"

#include <dwarf.h>

#include "symbol/dwarf/dwarf-attr.h"
#include "symbol/dwarf/package.h"
#include "symbol/elf/elf-view.h"
#include "symbol/elf/unpack.h"

enum part {
	PART_INFO,
	PART_ABBREV,
	PART_STRING_OFFSETS,
	PART_RANGE_LISTS,
	PART_STRINGS,

	/* These need relocating, so they stay with the skeleton. */
	PART_ADDRESSES,
	PART_RANGES,
	NR_PARTS,
};

static const char *const part_names[NR_PARTS] = {
	".debug_info.dwo", ".debug_abbrev.dwo", ".debug_str_offsets.dwo", ".debug_rnglists.dwo",
	".debug_str.dwo",  ".debug_addr.dwo",	".debug_ranges.dwo",
};

/* A package's index has a column for each of these. Its units share the strings. */
static const u32 part_columns[] = {
	[PART_INFO] = DW_SECT_INFO,
	[PART_ABBREV] = DW_SECT_ABBREV,
	[PART_STRING_OFFSETS] = DW_SECT_STR_OFFSETS,
	[PART_RANGE_LISTS] = DW_SECT_RNGLISTS,
};

/* One search for a unit. After a find or an error, further tries do nothing. */
struct unit_lookup {
	struct split_unit *unit;
	struct split_files *files;
	uint64_t id;
	struct cursor parts[NR_PARTS];
	int err;
};

static bool is_over(const struct unit_lookup *lookup)
{
	return lookup->err || lookup->unit->dwarf;
}

static struct cursor unpacked(struct unit_lookup *lookup, struct elf_file *file,
			      struct elf_section *section)
{
	int err = elf_file__unpack(file, section);

	if (err == -ENOMEM)
		lookup->err = err;
	return err ? (struct cursor){} : elf_file__bytes(file, section);
}

static struct cursor bytes_of(struct unit_lookup *lookup, struct elf_file *file, const char *name)
{
	struct elf_section section;

	return elf_file__section(file, name, &section) ? unpacked(lookup, file, &section) :
							 (struct cursor){};
}

static bool find_by_id(struct split_unit *unit, u64 wanted)
{
	Dwarf_CU *cu = NULL;
	uint64_t id;
	u8 type;

	while (!dwarf_get_units(unit->dwarf, cu, &cu, NULL, &type, &unit->die, NULL)) {
		if (type == DW_UT_split_compile &&
		    !dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) && id == wanted)
			return true;
	}
	return false;
}

/* Shows the parts to libdw as if they were a .dwo file that needs no skeleton. */
static void try_parts(struct unit_lookup *lookup)
{
	struct split_unit *unit = lookup->unit;

	if (is_over(lookup))
		return;
	if (elf_file__open_view(&unit->view, lookup->files->skeletons, part_names, lookup->parts,
				NR_PARTS)) {
		lookup->err = -ENOMEM;
		return;
	}

	unit->range_lists = lookup->parts[PART_RANGE_LISTS];
	unit->dwarf = dwarf_begin_elf(unit->view.elf, DWARF_C_READ, NULL);
	if (unit->dwarf && find_by_id(unit, lookup->id))
		return;
	dwarf_end(take_pointer(unit->dwarf));
	elf_file__close(&unit->view);
}

static void read_parts(struct unit_lookup *lookup, struct elf_file *file)
{
	for (int part = 0; part < PART_ADDRESSES; part++)
		lookup->parts[part] = bytes_of(lookup, file, part_names[part]);
}

static void try_package(struct unit_lookup *lookup, struct elf_file *package)
{
	struct package_row row;

	if (is_over(lookup) ||
	    !package_row__find(&row, bytes_of(lookup, package, ".debug_cu_index"), lookup->id))
		return;

	read_parts(lookup, package);
	for (size_t part = 0; part < ARRAY_SIZE(part_columns); part++)
		lookup->parts[part] = package_row__share(&row, part_columns[part],
							 lookup->parts[part]);
	try_parts(lookup);
}

/* Opens @folder/@name. */
static int open_file(const struct split_files *files, struct buf *folder, const char *name,
		     struct elf_file *file)
{
	const char *path = buf__string(folder);

	*file = (struct elf_file){};
	return folder->err ?:
		       search__open_split(files->search, path, name, files->skeletons->owner, file);
}

static void add_folder_of(struct buf *folder, const char *path)
{
	buf__add(folder, path, max(base_name(path) - path - 1, 0));
}

static int open_packages(struct split_files *files)
{
	static const char *const roots[] = { "", "/usr/lib/debug" };
	const char *path = files->search->dso->path;
	struct buf name __autobuf = {};
	int err = array__reserve(&files->packages, ARRAY_SIZE(roots));

	files->has_packages = true;
	buf__printf(&name, "%s.dwp", base_name(path));
	for (size_t i = 0; !err && path[0] == '/' && i < ARRAY_SIZE(roots); i++) {
		struct elf_file *package = &files->packages.items[files->packages.nr];
		struct buf folder __autobuf = {};

		buf__puts(&folder, roots[i]);
		add_folder_of(&folder, path);
		err = open_file(files, &folder, buf__string(&name), package);
		files->packages.nr += !!package->elf;
	}
	return err ?: name.err;
}

/* Tries the file that @path names, with @path starting at @start unless it is absolute. */
static void try_dwo(struct unit_lookup *lookup, const char *start, const char *path)
{
	struct elf_file *dwo = &lookup->unit->dwo;
	struct buf folder __autobuf = {};
	struct elf_section section = {};

	if (is_over(lookup) || (path[0] != '/' && start[0] != '/'))
		return;
	if (path[0] != '/')
		buf__printf(&folder, "%s%s", start, strchr(path, '/') ? "/" : "");
	add_folder_of(&folder, path);
	lookup->err = open_file(lookup->files, &folder, base_name(path), dwo);
	if (!dwo->elf)
		return;

	/* gcc may give each type a section of this name too. The unit itself comes last. */
	read_parts(lookup, dwo);
	for (size_t i = 1; elf_getscn(dwo->elf, i); i++) {
		struct elf_section later;

		if (elf_file__section_at(dwo, i, &later) &&
		    streq(elf_file__section_name(dwo, &later.header), part_names[PART_INFO]))
			section = later;
	}
	lookup->parts[PART_INFO] = unpacked(lookup, dwo, &section);
	try_parts(lookup);
	if (!lookup->unit->dwarf)
		elf_file__close(dwo);
}

/* Where the compiler left it, or else moved along with the object. */
static void try_dwo_files(struct unit_lookup *lookup, Dwarf_Die *skeleton, const char *path)
{
	struct buf beside __autobuf = {};

	add_folder_of(&beside, lookup->files->search->dso->path);
	if (!beside.len && lookup->files->search->dso->path[0] == '/')
		buf__putc(&beside, '/');

	try_dwo(lookup, string_attr(skeleton, DW_AT_comp_dir) ?: "", path);
	if (path[0] != '/' && path != base_name(path))
		try_dwo(lookup, buf__string(&beside), path);
	try_dwo(lookup, buf__string(&beside), base_name(path));
	lookup->err = lookup->err ?: beside.err;
}

static struct cursor skeleton_part(struct unit_lookup *lookup, const char *name, u64 offset)
{
	struct cursor all = bytes_of(lookup, lookup->files->skeletons, name);

	return cursor__slice(&all, offset, all.size - offset);
}

int split_unit__open(struct split_unit *unit, struct split_files *files, Dwarf_Die *skeleton)
{
	/* With DWARF 4, all this is an extension of GNU's. */
	const char *path = string_attr(skeleton, DW_AT_dwo_name) ?:
				   string_attr(skeleton, DW_AT_GNU_dwo_name);
	struct unit_lookup lookup = { unit, files };
	Dwarf_Addr base;

	*unit = (struct split_unit){};
	if (!path || !files->search ||
	    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &lookup.id, NULL, NULL))
		return 0;
	if (!files->has_packages && open_packages(files))
		return -ENOMEM;

	unit->base = dwarf_lowpc(skeleton, &base) ? 0 : base;
	lookup.parts[PART_ADDRESSES] =
		skeleton_part(&lookup, ".debug_addr",
			      number_attr(skeleton, DW_AT_addr_base) ?:
				      number_attr(skeleton, DW_AT_GNU_addr_base));
	lookup.parts[PART_RANGES] = skeleton_part(&lookup, ".debug_ranges",
						  number_attr(skeleton, DW_AT_GNU_ranges_base));

	array__for_each(package, &files->packages)
		try_package(&lookup, package);
	try_dwo_files(&lookup, skeleton, path);
	return lookup.err;
}

void split_unit__close(struct split_unit *unit)
{
	dwarf_end(unit->dwarf);
	elf_file__close(&unit->view);
	elf_file__close(&unit->dwo);
	*unit = (struct split_unit){};
}

void split_files__deinit(struct split_files *files)
{
	array__for_each(package, &files->packages)
		elf_file__close(package);
	array__deinit(&files->packages);
}

/* Where the list that @attr names is in .debug_rnglists.dwo. -1 if it is not there. */
static ptrdiff_t range_list_of(const struct split_unit *unit, Dwarf_Attribute *attr, u8 offset_size)
{
	/* The section's header is followed by the offset of each list from there. */
	u64 header_size = offset_size == sizeof(u32) ? 12 : 20, offset;
	struct cursor in = unit->range_lists;
	Dwarf_Word value;

	if (dwarf_formudata(attr, &value) || value > in.size)
		return -1;
	offset = value;
	if (dwarf_whatform(attr) == DW_FORM_rnglistx) {
		if (!cursor__skip(&in, header_size + value * offset_size) ||
		    !cursor__uint(&in, offset_size, &offset))
			return -1;
		offset += header_size;
	}
	return offset >= header_size && offset < in.size ? (ptrdiff_t)offset : -1;
}

/* libdw has not seen the skeleton, so it would start each list with a base of 0. */
ptrdiff_t split_unit__ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			     Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute attr;
	Dwarf_Half version;
	u8 offset_size;

	if (at || !dwarf_attr(die, DW_AT_ranges, &attr) ||
	    dwarf_cu_info(die->cu, &version, NULL, NULL, NULL, NULL, NULL, &offset_size))
		return dwarf_ranges(die, at, base, start, end);

	/* When it goes on from a place in a list, it takes the base from us. */
	if (version >= 5) {
		at = range_list_of(unit, &attr, offset_size);
		*base = unit->base;
		return at < 0 ? at : dwarf_ranges(die, at, base, start, end);
	}

	/* An older list may be at 0, which is no such place. But all its entries count from the base. */
	*base = 0;
	at = dwarf_ranges(die, 0, base, start, end);
	if (at > 0 && !*base) {
		*base = unit->base;
		*start += *base;
		*end += *base;
	}
	return at;
}
