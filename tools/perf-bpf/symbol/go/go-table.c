// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/go/go-table.h"

#include <elf.h>

/* Among a function's optional lists of runs, and among its data: those about inlined calls. */
#define RUNS_OF_CALLS 2
#define DATA_OF_CALLS 3

/* How many functions with inlined calls must make sense before we believe where those are. */
#define NR_CHECKED_FUNCS 32

/* The fields of a function's record after its address, in units of 32 bits. */
enum func_field {
	FUNC_NAME,
	FUNC_STACK_SIZES = 3,
	FUNC_FILES,
	FUNC_LINES,
	FUNC_NR_OPTIONAL_RUNS,
	FUNC_FIRST_FILE,
	FUNC_NR_FIELDS,
};

struct go_func {
	u64 start;
	u64 room; /* up to the next function */
	u32 fields[FUNC_NR_FIELDS];
	struct cursor rest; /* of its record */
};

/* A walk along a list of runs. So far, @value holds up to @end bytes into the function. */
struct run {
	struct cursor in;
	u64 end;
	u32 value;
};

/* The calls that were inlined into one function. */
struct go_calls {
	u32 runs; /* of the number of the innermost call, or -1 */
	struct cursor records;
};

struct go_call {
	const char *function;
	u32 site; /* the offset of an instruction that has the call's file and line */
};

static struct cursor from_offset(struct cursor in, u64 offset)
{
	return cursor__skip(&in, offset) ? in : (struct cursor){};
}

static bool u32_at(struct cursor in, u64 offset, u32 *value)
{
	return cursor__skip(&in, offset) && cursor__u32(&in, value);
}

/* NULL unless one starts there. */
static const char *string_at(const struct cursor *strings, u32 offset)
{
	if (offset >= strings->size || !strings->data[offset] ||
	    (offset && strings->data[offset - 1]))
		return NULL;
	return (const char *)strings->data + offset;
}

/* Addresses and the index's offsets are words before 1.18, and have 32 bits from then on. */
static size_t offset_size(const struct go_table *table)
{
	return table->version == GO_1_16 ? table->memory.word_size : sizeof(u32);
}

static bool read_offset(const struct go_table *table, struct cursor *in, u64 *offset)
{
	return cursor__uint(in, offset_size(table), offset);
}

static struct cursor index_entry(const struct go_table *table, u32 index)
{
	return from_offset(table->funcs, 2ULL * index * offset_size(table));
}

u64 go_table__func_start(const struct go_table *table, u32 index)
{
	struct cursor in = index_entry(table, index);
	u64 start;

	return read_offset(table, &in, &start) ? table->text + start : 0;
}

static bool read_func(const struct go_table *table, u32 index, struct go_func *func)
{
	struct cursor in = index_entry(table, index);
	u64 start, record, same_start;

	if (!read_offset(table, &in, &start) || !read_offset(table, &in, &record))
		return false;
	func->start = table->text + start;
	func->room = go_table__func_start(table, index + 1) - func->start;

	in = from_offset(table->funcs, record);
	if (!read_offset(table, &in, &same_start) || same_start != start || !func->room ||
	    func->room > elf_memory__at(&table->memory, func->start).size)
		return false;
	for (int i = 0; i < FUNC_NR_FIELDS; i++) {
		if (!cursor__u32(&in, &func->fields[i]))
			return false;
	}
	func->rest = in;
	return true;
}

/* Offset 0 stands for no list. */
static struct run first_run(const struct go_table *table, u32 offset)
{
	return (struct run){ offset ? from_offset(table->runs, offset) : (struct cursor){},
			     .value = U32_MAX };
}

/* A run is the change of the value, with its sign in the lowest bit, and then a length. */
static bool next_run(const struct go_table *table, struct run *run)
{
	u32 change, len;

	if (!cursor__uleb32(&run->in, &change) || (!change && run->end) ||
	    !cursor__uleb32(&run->in, &len) || !len)
		return false;
	run->value += change & 1 ? ~(change >> 1) : change >> 1;
	run->end += (u64)len * table->insn_size;
	return true;
}

/* The value @offset bytes into the function, or -1. */
static s32 value_at(const struct go_table *table, u32 runs, u64 offset)
{
	struct run run = first_run(table, runs);

	while (next_run(table, &run)) {
		if (offset < run.end)
			return (s32)run.value;
	}
	return -1;
}

/* The table has no sizes, and there may be C code before the next function. 0 if it is unknown. */
static u64 size_of(const struct go_table *table, const struct go_func *func)
{
	struct run run = first_run(table, func->fields[FUNC_STACK_SIZES]);

	while (run.end < func->room && next_run(table, &run))
		;
	return min(run.end, func->room);
}

int symtab__add_go(struct symtab *symtab, const struct go_table *table, const struct elf_file *code)
{
	struct go_func func;
	u64 reached = 0;

	for (u32 i = 0; i < table->nr_funcs; i++) {
		struct symbol symbol = { .binding = STB_GLOBAL };

		if (!read_func(table, i, &func) || func.start < reached)
			continue;
		reached = func.start + func.room;
		symbol.name = string_at(&table->func_names, func.fields[FUNC_NAME]);
		if (!symbol.name || !elf_file__offset_of(code, func.start, &symbol.start))
			continue;

		/* Go's linker lists a whole file of C as one function, which has no size. */
		symbol.end = symbol.start + size_of(table, &func);
		if (symbol.end != symbol.start && symtab__add(symtab, symbol))
			return -ENOMEM;
	}
	return symtab__sort(symtab);
}

/*
 * A record goes on with a first line (from 1.20 on), three bytes of flags, the number of its data,
 * the offsets of its optional runs, and the offsets of its data. False if nothing was inlined.
 */
static bool find_calls(const struct go_table *table, const struct go_func *func,
		       struct go_calls *calls)
{
	u64 nr_runs = func->fields[FUNC_NR_OPTIONAL_RUNS], offset;
	size_t size = offset_size(table);
	struct cursor in = func->rest;
	u8 nr_data;

	if (!cursor__skip(&in, table->version >= GO_1_20 ? sizeof(u32) + 3 : 3) ||
	    !cursor__copy(&in, 1, &nr_data) || nr_runs <= RUNS_OF_CALLS ||
	    nr_data <= DATA_OF_CALLS || !u32_at(in, RUNS_OF_CALLS * sizeof(u32), &calls->runs) ||
	    !calls->runs || !cursor__skip(&in, nr_runs * sizeof(u32)) ||
	    !cursor__skip(&in, -in.at % size + DATA_OF_CALLS * size) ||
	    !read_offset(table, &in, &offset) || offset == U32_MAX)
		return false;
	calls->records = elf_memory__at(&table->memory, table->func_data + offset);
	return true;
}

/* Returns false if it makes no sense. A call's number is higher than that of the call around it. */
static bool read_call(const struct go_table *table, const struct go_func *func,
		      const struct go_calls *calls, s32 number, struct go_call *call)
{
	u64 at = table->version >= GO_1_20 ? number * 16ULL + 4 : number * 20ULL + 12;
	u32 name;

	if (!u32_at(calls->records, at, &name) ||
	    !u32_at(calls->records, at + sizeof(name), &call->site))
		return false;
	call->function = string_at(&table->func_names, name);
	return call->function && call->site < func->room &&
	       value_at(table, calls->runs, call->site) < number;
}

bool go_table__has_sound_calls(const struct go_table *table)
{
	struct go_calls calls;
	struct go_func func;
	struct go_call call;
	bool has_names = false;
	int nr_checked = 0;

	for (u32 i = 0; i < table->nr_funcs && nr_checked < NR_CHECKED_FUNCS; i++) {
		if (!read_func(table, i, &func) || !find_calls(table, &func, &calls))
			continue;
		if (!read_call(table, &func, &calls, 0, &call))
			return false;
		nr_checked++;

		/* Zeros would pass as calls of the first function. */
		has_names |= call.function != (const char *)table->func_names.data;
	}
	return has_names;
}

static bool find_func(const struct go_table *table, u64 addr, struct go_func *func)
{
	u32 low = 0, high = table->nr_funcs;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (go_table__func_start(table, middle) <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low && read_func(table, low - 1, func) && addr - func->start < func->room;
}

static bool read_line(const struct go_table *table, const struct go_func *func, u64 offset,
		      struct source_line *out)
{
	s32 file = value_at(table, func->fields[FUNC_FILES], offset);
	s32 line = value_at(table, func->fields[FUNC_LINES], offset);
	u32 name;

	if (file < 0 || line < 0 ||
	    !u32_at(table->unit_files, ((u64)func->fields[FUNC_FIRST_FILE] + file) * sizeof(u32),
		    &name))
		return false;
	*out = (struct source_line){ .file = string_at(&table->file_names, name), .line = line };
	return out->file;
}

int go_table__lines(const struct go_table *table, u64 addr, struct source_line *lines, int room)
{
	struct go_calls calls = {};
	struct go_func func;
	struct go_call call;
	s32 number;
	int nr = 0;

	if (!find_func(table, addr, &func) || !read_line(table, &func, addr - func.start, lines))
		return 0;
	if (table->func_data == U64_MAX || !find_calls(table, &func, &calls))
		return 1;

	/* The outermost function is left for the caller to name, by its symbol. */
	for (number = value_at(table, calls.runs, addr - func.start); number >= 0;
	     number = value_at(table, calls.runs, call.site)) {
		if (!read_call(table, &func, &calls, number, &call))
			break;
		lines[nr++].function = call.function;
		if (nr == room)
			return nr;
		if (!read_line(table, &func, call.site, &lines[nr]))
			break;
	}
	if (number < 0)
		return nr + 1;

	/* Half a chain would pass an inlined function off as the real one. */
	lines[0].function = NULL;
	return 1;
}
