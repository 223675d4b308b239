// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a Go program's function table as its runtime does: through the variable that describes the
 * module, which Go calls moduledata. The table has no section of its own if a C linker made the
 * program position-independent, it no longer says where the code starts since Go 1.26, and a search
 * for its magic number could find that of another program which this one embeds.
 */
#include "symbol/go/go-table.h"

/* The words of moduledata. Each part of the table is a slice: an address, a length and a capacity. */
enum module_word {
	MODULE_HEADER,
	MODULE_FUNC_NAMES,
	MODULE_UNIT_FILES = 4,
	MODULE_FILE_NAMES = 7,
	MODULE_RUNS = 10,
	MODULE_FUNCS = 13,
	MODULE_CODE_START = 20,
	MODULE_CODE_END,
	MODULE_TEXT,

	/* The base of the functions' data is in this range. Releases move it, and keep the magic. */
	MODULE_FIRST_FUNC_DATA = 38,
	MODULE_NR_WORDS = 48,
};

/* The names follow the table's header, apart from padding. */
#define MAX_HEADER_SIZE 256

static const u32 magic_numbers[] = {
	[GO_1_16] = 0xfffffffa,
	[GO_1_18] = 0xfffffff0,
	[GO_1_20] = 0xfffffff1,
};

/* Only C code brings an .eh_frame. Without it, go by no name: llvm-strip 14 garbles those of Go. */
static bool may_be_go(const struct elf_file *code)
{
	return !elf_file__has(code, ".eh_frame") || elf_file__has(code, ".noptrdata");
}

/* Leaves @in at the offsets of the table's parts. */
static bool read_header(struct go_table *table, struct cursor *in)
{
	struct {
		u8 zeros[2], insn_size, word_size;
	} sizes;
	u64 nr_funcs;
	u32 magic;

	if (!cursor__u32(in, &magic) || !cursor__copy(in, sizeof(sizes), &sizes) ||
	    !sizes.insn_size || sizes.word_size != table->memory.word_size ||
	    !elf_memory__word(&table->memory, in, &nr_funcs) || nr_funcs >= U32_MAX)
		return false;
	table->insn_size = sizes.insn_size;
	table->nr_funcs = nr_funcs;

	/* The number of files comes next, and then from 1.18 on a word for the start of the code. */
	for (size_t version = 0; version < ARRAY_SIZE(magic_numbers); version++) {
		table->version = version;
		if (magic == magic_numbers[version])
			return cursor__skip(in,
					    (version == GO_1_16 ? 1ULL : 2ULL) * sizes.word_size);
	}
	return false;
}

/* The header and the module must agree on where the part is. */
static bool read_part(const struct go_table *table, struct cursor *header, const u64 *module,
		      enum module_word slice, size_t item_size, struct cursor *part)
{
	u64 addr = module[slice], len = module[slice + 1], offset;

	*part = elf_memory__at(&table->memory, addr);
	if (!elf_memory__word(&table->memory, header, &offset) ||
	    module[MODULE_HEADER] + offset != addr || len > part->size)
		return false;

	/* Older releases count every length in bytes, so this may be too long. */
	part->size = min(len * item_size, part->size);
	return true;
}

static void end_at_last_nul(struct cursor *strings)
{
	const u8 *nul = strings->size ? memrchr(strings->data, 0, strings->size) : NULL;

	strings->size = nul ? nul + 1 - strings->data : 0;
}

static void find_func_data(struct go_table *table, const u64 *module)
{
	/* Before 1.18, a function's record has whole addresses. */
	table->func_data = 0;
	if (table->version == GO_1_16)
		return;

	for (int i = MODULE_FIRST_FUNC_DATA; i < MODULE_NR_WORDS; i++) {
		table->func_data = module[i];
		if (go_table__has_sound_calls(table))
			return;
	}
	table->func_data = U64_MAX;
}

static bool read_module(struct go_table *table, const u64 *module)
{
	struct cursor header = elf_memory__at(&table->memory, module[MODULE_HEADER]);

	if (!read_header(table, &header) ||
	    !read_part(table, &header, module, MODULE_FUNC_NAMES, 1, &table->func_names) ||
	    !read_part(table, &header, module, MODULE_UNIT_FILES, sizeof(u32),
		       &table->unit_files) ||
	    !read_part(table, &header, module, MODULE_FILE_NAMES, 1, &table->file_names) ||
	    !read_part(table, &header, module, MODULE_RUNS, 1, &table->runs) ||
	    !read_part(table, &header, module, MODULE_FUNCS, 1, &table->funcs))
		return false;

	if (table->nr_funcs > table->funcs.size / (2 * sizeof(u32)))
		return false;

	/* These differ if a C linker has put stubs between parts of a very large program's code. */
	table->text = table->version == GO_1_16 ? 0 : module[MODULE_TEXT];
	return go_table__func_start(table, 0) == module[MODULE_CODE_START] &&
	       go_table__func_start(table, table->nr_funcs) == module[MODULE_CODE_END];
}

static bool read_words(const struct go_table *table, struct cursor in, u64 *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (!elf_memory__word(&table->memory, &in, &words[i]))
			return false;
	}
	return true;
}

/* A quick test of the first four words, which spares most data a look at what it points to. */
static bool starts_like_module(const u64 *words)
{
	const u64 *names = &words[MODULE_FUNC_NAMES];

	return names[0] > words[MODULE_HEADER] &&
	       names[0] - words[MODULE_HEADER] <= MAX_HEADER_SIZE && names[1] &&
	       names[1] == names[2];
}

static bool find_module(struct go_table *table, const struct memory_region *region, u64 *module)
{
	u8 word_size = table->memory.word_size;
	struct cursor in = region->bytes;

	cursor__skip(&in, -region->addr % word_size);
	for (; read_words(table, in, module, MODULE_UNIT_FILES); cursor__skip(&in, word_size)) {
		if (starts_like_module(module) && read_words(table, in, module, MODULE_NR_WORDS) &&
		    read_module(table, module))
			return true;
	}
	return false;
}

int go_table__init(struct go_table *table, const struct elf_file *code)
{
	u64 module[MODULE_NR_WORDS];

	*table = (struct go_table){};
	if (!code->elf || !may_be_go(code))
		return 0;
	if (elf_memory__init(&table->memory, code))
		return -ENOMEM;

	array__for_each(region, &table->memory.regions) {
		if (!region->is_writable || !find_module(table, region, module))
			continue;
		end_at_last_nul(&table->func_names);
		end_at_last_nul(&table->file_names);
		find_func_data(table, module);
		return 0;
	}
	go_table__deinit(table);
	return 0;
}

void go_table__deinit(struct go_table *table)
{
	elf_memory__deinit(&table->memory);
	*table = (struct go_table){};
}
