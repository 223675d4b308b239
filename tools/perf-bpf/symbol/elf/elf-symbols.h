/* SPDX-License-Identifier: GPL-2.0-only */
/* Fill a symtab from ELF files, which must then stay open. They return 0 or -ENOMEM. */
#ifndef PERF_BPF_SYMBOL_ELF_SYMBOLS_H
#define PERF_BPF_SYMBOL_ELF_SYMBOLS_H

#include "base/arena.h"
#include "symbol/elf/elf-file.h"
#include "symbol/common/symtab.h"

/* By offset in @code. @named is the same object, or its debug file. */
int symtab__add_program(struct symtab *symtab, const struct elf_file *named,
			const struct elf_file *code, bool demangles);

/* Adds the symbols at their link-time addresses, and sorts them. Call symtab__finish() next. */
int symtab__add_vmlinux(struct symtab *symtab, const struct elf_file *vmlinux);

/* Its code, by offset from where it is loaded. */
int symtab__add_module(struct symtab *symtab, const struct elf_file *module);

/* Stubs have no symbols of their own. For a table from symtab__add_program(). */
int symtab__add_plt(struct symtab *symtab, const struct elf_file *code, struct arena *names);

#endif
