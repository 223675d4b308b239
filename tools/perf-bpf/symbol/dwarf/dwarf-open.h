/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands a file to libdw, after unpacking the sections that libdw may be unable to. */
#ifndef PERF_BPF_SYMBOL_DWARF_OPEN_H
#define PERF_BPF_SYMBOL_DWARF_OPEN_H

#include <elfutils/libdw.h>

#include "symbol/elf/elf-file.h"

enum dwarf_use {
	DWARF_FOR_LINES,
	DWARF_FOR_FRAMES,
};

/* @dwarf is NULL if @file has none that can be read. @file must stay open. Returns 0 or -ENOMEM. */
int elf_file__open_dwarf(struct elf_file *file, enum dwarf_use use, Dwarf **dwarf);

#endif
