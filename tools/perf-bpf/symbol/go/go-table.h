/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The function table of a Go program, which Go calls pclntab. The runtime needs it for its own stack
 * traces, so stripping leaves it. It has names, lines and inlined calls. We read those of Go 1.16 on.
 */
#ifndef PERF_BPF_SYMBOL_GO_TABLE_H
#define PERF_BPF_SYMBOL_GO_TABLE_H

#include "symbol/common/source-line.h"
#include "symbol/common/symtab.h"
#include "symbol/elf/elf-memory.h"

/* The releases that changed the format. */
enum go_version {
	GO_1_16,
	GO_1_18,
	GO_1_20,
};

/* When zeroed, it has no functions. */
struct go_table {
	struct elf_memory memory;
	enum go_version version;
	u8 insn_size; /* the unit of distances in the code */
	u32 nr_funcs;

	struct cursor func_names, file_names; /* each ends with a NUL */
	struct cursor unit_files; /* for each package in turn, the offsets of its files' names */
	struct cursor
		runs; /* lists that give a value, such as a line, to each address of a function */
	struct cursor funcs; /* an index by address, and then a record of each function */

	u64 text; /* what the addresses of functions count from */
	u64 func_data; /* likewise for their lists of inlined calls; U64_MAX if unknown */
};

/* @code must stay open. It is no error if it is not Go. Returns 0 or -ENOMEM. */
int go_table__init(struct go_table *table, const struct elf_file *code);
void go_table__deinit(struct go_table *table);

/* Adds its functions by offset in @code, and sorts them. Returns 0 or -ENOMEM. */
int symtab__add_go(struct symtab *symtab, const struct go_table *table,
		   const struct elf_file *code);

/* As symbolizer__lines(), but for an address as linked. */
int go_table__lines(const struct go_table *table, u64 addr, struct source_line *lines, int room);

/* For go-module.c. */

/* Where function @index starts. At nr_funcs, that is where the last one ends. 0 past that. */
u64 go_table__func_start(const struct go_table *table, u32 index);

/* Whether the lists of inlined calls make sense if they are where @table's func_data says. */
bool go_table__has_sound_calls(const struct go_table *table);

#endif
