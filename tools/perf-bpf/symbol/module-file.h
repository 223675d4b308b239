/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A kernel module's file, or its debug file. It is not linked, so every section starts at 0. Here an
 * address has the index of its section in its upper half.
 */
#ifndef PERF_BPF_SYMBOL_MODULE_FILE_H
#define PERF_BPF_SYMBOL_MODULE_FILE_H

#include "symbol/common/symtab.h"
#include "symbol/dwarf/dwarf-lines.h"

struct module_relocation {
	u64 addr;
	const char *name; /* of what it refers to; NULL if that has none */
};

/* When zeroed, it is closed. */
struct module_file {
	struct elf_file file; /* the caller opens it, or leaves it closed */
	struct symtab symbols;
	ARRAY(struct module_relocation) relocations; /* of its code, by address */
	struct dwarf_lines lines;
};

/* Call one of these. They return 0 or -ENOMEM. */
int module_file__read_code(struct module_file *module);
int module_file__read_lines(struct module_file *module);
void module_file__close(struct module_file *module);

/* NULL unless exactly one function has that name. */
const struct symbol *module_file__function(const struct module_file *module, const char *name);

/* Where @addr is in the file, or U64_MAX. */
u64 module_file__offset(const struct module_file *module, u64 addr);

/* Whether the loader changes any of the @size bytes at @addr, and to refer to what. */
bool module_file__relocation(const struct module_file *module, u64 addr, u32 size,
			     const char **name);

#endif
