// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/dwarf-lines.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <sys/stat.h>

#include "symbol/common/demangle.h"
#include "symbol/dwarf/dwarf-attr.h"
#include "symbol/dwarf/dwarf-open.h"

#define MAX_RANGES (4 * MiB)

/* The functions around an address, from the real one in to the last that was inlined. */
struct scopes {
	struct unit *unit;
	Dwarf_Die dies[MAX_DIE_DEPTH];
	int nr;
};

/* Left to itself, libdw would know nothing of --symfs, and would wait on a FIFO. */
static int open_shared(struct dwarf_lines *lines, const struct search *search)
{
	struct build_id id = {};
	const void *bytes;
	const char *path;
	struct stat st;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(lines->dwarf, &path, &bytes);

	if (size <= 0)
		return 0;
	if (!search) {
		dwarf_end(take_pointer(lines->dwarf));
		return 0;
	}
	id.size = min(size, BUILD_ID_MAX);
	memcpy(id.bytes, bytes, id.size);
	if (search__open_shared(search, path, &id, &lines->shared_file))
		return -ENOMEM;

	if (lines->shared_file.elf &&
	    elf_file__open_dwarf(&lines->shared_file, DWARF_FOR_LINES, &lines->shared))
		return -ENOMEM;
	if (lines->shared)
		dwarf_setalt(lines->dwarf, lines->shared);
	else if (!stat(path, &st))
		dwarf_end(
			take_pointer(lines->dwarf)); /* it is there, but is not what it should be */
	return 0;
}

/* Not from .debug_aranges, which clang does not write. */
int dwarf_lines__init(struct dwarf_lines *lines, struct elf_file *file, const struct search *search)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	u8 type;

	*lines = (struct dwarf_lines){ .split_files = { search, file } };
	if (elf_file__open_dwarf(file, DWARF_FOR_LINES, &lines->dwarf) ||
	    (lines->dwarf && open_shared(lines, search)))
		return -ENOMEM;

	while (lines->dwarf &&
	       !dwarf_get_units(lines->dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		/* With DWARF 4, libdw takes a skeleton that has children for a split unit. */
		if ((type == DW_UT_compile || type == DW_UT_skeleton ||
		     type == DW_UT_split_compile) &&
		    die_ranges__add(&lines->units, NULL, &die))
			return -ENOMEM;
	}
	die_ranges__sort(&lines->units);
	return 0;
}

void dwarf_lines__deinit(struct dwarf_lines *lines)
{
	for (size_t i = 0; lines->read_units.slots && i <= lines->read_units.mask; i++) {
		struct unit *unit = lines->read_units.slots[i].entry;

		if (unit)
			unit__deinit(unit);
	}
	hash_index__deinit(&lines->read_units);
	split_files__deinit(&lines->split_files);
	array__deinit(&lines->units);
	strpool__deinit(&lines->paths);
	dwarf_end(lines->dwarf);
	dwarf_end(lines->shared);
	elf_file__close(&lines->shared_file);
}

static struct unit *read_unit(struct dwarf_lines *lines, Dwarf_Die *die)
{
	struct unit *unit = hash_index__find_u64(&lines->read_units, (uintptr_t)die->addr);

	if (unit)
		return unit;

	unit = arena__alloc(&lines->paths.arena, sizeof(*unit));
	if (!unit || hash_index__add_u64(&lines->read_units, (uintptr_t)die->addr, unit))
		return NULL;
	return unit__init(unit, lines->dwarf, die, &lines->split_files) ? NULL : unit;
}

static bool find_inlined(struct scopes *scopes, Dwarf_Die *parent, u64 addr, int depth)
{
	Dwarf_Die die;

	if (depth == MAX_DIE_DEPTH || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine && unit__covers(scopes->unit, &die, addr)) {
			scopes->dies[scopes->nr++] = die;
			find_inlined(scopes, &die, addr, depth + 1);
			return true;
		}
		/* A block's own ranges do not always cover what is in it. */
		if (tag == DW_TAG_lexical_block && find_inlined(scopes, &die, addr, depth + 1))
			return true;
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

static const char *function_name(Dwarf_Die *unit, Dwarf_Die *function)
{
	const char *linked = string_attr(function, DW_AT_linkage_name) ?:
				     string_attr(function, DW_AT_MIPS_linkage_name);

	if (linked)
		return linked;

	/*
	 * A static function of C++ has only its last name here, and so has any of Rust with only line
	 * tables. Its symbol has all of it.
	 */
	switch (dwarf_tag(function) == DW_TAG_subprogram ? dwarf_srclang(unit) : DW_LANG_C) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case DW_LANG_Rust:
		return NULL;
	default:
		return string_attr(function, DW_AT_name);
	}
}

static const char *full_path(struct dwarf_lines *lines, Dwarf_Die *unit, const char *file)
{
	const char *folder = string_attr(unit, DW_AT_comp_dir);
	struct buf path __autobuf = {};

	if (!file || file[0] == '/' || !folder || starts_with(file, folder))
		return file ?: "??";
	buf__printf(&path, "%s/%s", folder, file);
	return path.err ? NULL : strpool__intern(&lines->paths, buf__string(&path));
}

static const char *call_file(const struct unit *unit, Dwarf_Die *call)
{
	return dwarf_filesrc(unit->files, number_attr(call, DW_AT_call_file), NULL, NULL);
}

int dwarf_lines__at(struct dwarf_lines *lines, u64 addr, struct source_line *out, int room)
{
	Dwarf_Die *unit = die_ranges__find(&lines->units, addr), *function;
	struct scopes scopes;
	Dwarf_Line *row;
	const char *file;
	int line, nr = 0;

	if (!unit)
		return 0;
	scopes.unit = read_unit(lines, unit);
	if (!scopes.unit)
		return -ENOMEM;

	row = unit__row(scopes.unit, addr);
	if (!row || dwarf_lineno(row, &line))
		return 0;
	file = dwarf_linesrc(row, NULL, NULL);

	function = die_ranges__find(&scopes.unit->functions, addr);
	scopes.nr = 0;
	if (function) {
		scopes.dies[scopes.nr++] = *function;
		find_inlined(&scopes, function, addr, 1);
	}

	while (nr < room) {
		function = scopes.nr ? &scopes.dies[--scopes.nr] : NULL;
		out[nr] = (struct source_line){
			.function = function ? function_name(&scopes.unit->die, function) : NULL,
			.file = full_path(lines, unit, file),
			.line = line,
		};
		if (!out[nr++].file)
			return -ENOMEM;
		if (!scopes.nr)
			break;
		file = call_file(scopes.unit, function);
		line = number_attr(function, DW_AT_call_line);
	}
	return nr;
}

struct inlines_walk {
	struct dwarf_lines *lines;
	struct unit *unit;
	struct dwarf_inlines *inlines;
};

/* Rust has many a "get" and "new". Only the linkage name says whose. NULL when out of memory. */
static const char *rust_name(const struct inlines_walk *walk, Dwarf_Die *die, const char *name)
{
	const char *linked = string_attr(die, DW_AT_linkage_name);
	char *plain __autofree = NULL;

	if (linked && strnlen(linked, PATH_MAX) < PATH_MAX)
		plain = demangle_bpf(linked);

	/* A name that refers back to its own parts can grow a great deal. */
	if (plain && strlen(plain) >= PATH_MAX)
		free(take_pointer(plain));
	plain = plain ?: demangle_bpf(name);
	return plain ? strpool__intern(&walk->lines->paths, plain) : name;
}

static int add_call(const struct inlines_walk *walk, Dwarf_Die *die, u32 outer)
{
	struct inlined_call call = {
		.function = string_attr(die, DW_AT_name),
		.file = call_file(walk->unit, die),
		.line = number_attr(die, DW_AT_call_line),
		.outer = outer,
	};
	struct inlined_range range = { .call = walk->inlines->calls.nr + 1 };
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	if (!call.function || strnlen(call.function, PATH_MAX) == PATH_MAX ||
	    strnlen(call.file ?: "", PATH_MAX) == PATH_MAX)
		return -EBADMSG;
	call.file = full_path(walk->lines, &walk->unit->die, call.file);
	if (dwarf_srclang(&walk->unit->die) == DW_LANG_Rust)
		call.function = rust_name(walk, die, call.function);
	if (!call.file || !call.function || array__push(&walk->inlines->calls, call))
		return -ENOMEM;

	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0) {
		range.start = start;
		range.end = end;

		/* Calls can share one list of ranges, so a small file could ask for any number. */
		if (walk->inlines->ranges.nr == MAX_RANGES)
			return -EBADMSG;
		if (array__push(&walk->inlines->ranges, range))
			return -ENOMEM;
	}
	return at ? -EBADMSG : 0;
}

/* @depth counts the entries around @parent's children, and @level only the calls among them. */
static int add_calls_in(const struct inlines_walk *walk, Dwarf_Die *parent, u32 outer, int level,
			int depth)
{
	Dwarf_Die die;
	int result = depth < MAX_DIE_DEPTH && level + 1 < MAX_INLINED ? dwarf_child(parent, &die) :
									1;

	for (; !result; result = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die), err = 0;

		if (tag == DW_TAG_inlined_subroutine)
			err = add_call(walk, &die, outer) ?:
				      add_calls_in(walk, &die, walk->inlines->calls.nr, level + 1,
						   depth + 1);
		else if (tag == DW_TAG_lexical_block)
			err = add_calls_in(walk, &die, outer, level, depth + 1);
		if (err)
			return err;
	}
	return result < 0 ? -EBADMSG : 0;
}

int dwarf_lines__inlines(struct dwarf_lines *lines, u64 addr, struct dwarf_inlines *inlines)
{
	Dwarf_Die *unit = die_ranges__find(&lines->units, addr), *function;
	struct inlines_walk walk = { lines, unit ? read_unit(lines, unit) : NULL, inlines };

	if (!walk.unit)
		return unit ? -ENOMEM : -EBADMSG;
	function = die_ranges__find(&walk.unit->functions, addr);
	return function ? add_calls_in(&walk, function, 0, 0, 0) : -EBADMSG;
}

void dwarf_inlines__deinit(struct dwarf_inlines *inlines)
{
	array__deinit(&inlines->calls);
	array__deinit(&inlines->ranges);
}
