/* SPDX-License-Identifier: GPL-2.0-only */
/* Fill a symtab from ELF files, which must then stay open. They return 0 or -ENOMEM. */
#ifndef PERF_BPF_SYMBOL_ELF_SYMBOLS_H
#define PERF_BPF_SYMBOL_ELF_SYMBOLS_H

#include "base/arena.h"
#include "symbol/elf/elf-file.h"
#include "symbol/common/symtab.h"

/* By offset in @code. @named is the same object, its debug file or its MiniDebugInfo. */
int symtab__add_program(struct symtab *symtab, const struct elf_file *named,
			const struct elf_file *code, bool demangles) __attribute__((nonnull));

/*
 * Takes back from each symbol without a size the code after it that may be another function's, whose
 * symbol was stripped. @is_stripped says that many were. For a table from symtab__add_program().
 */
void symtab__trim(struct symtab *symtab, const struct elf_file *code, bool is_stripped);

/* Adds the symbols at their link-time addresses, and sorts them. Call symtab__finish() next. */
int symtab__add_vmlinux(struct symtab *symtab, const struct elf_file *vmlinux);

/* Its code, by offset from where it is loaded. */
int symtab__add_module(struct symtab *symtab, const struct elf_file *module);

/* Stubs have no symbols of their own. For a table from symtab__add_program(). */
int symtab__add_plt(struct symtab *symtab, const struct elf_file *code, struct arena *names);

#endif
