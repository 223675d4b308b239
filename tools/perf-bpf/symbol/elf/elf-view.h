/* SPDX-License-Identifier: GPL-2.0-only */
/* libdw reads nothing but ELF files. A view is one that is made of bytes from elsewhere. */
#ifndef PERF_BPF_SYMBOL_ELF_VIEW_H
#define PERF_BPF_SYMBOL_ELF_VIEW_H

#include "symbol/elf/elf-file.h"

/*
 * Opens a file of @nr sections, with the machine and byte order of @like. It borrows their @bytes.
 * Returns 0 or -ENOMEM.
 */
int elf_file__open_view(struct elf_file *view, const struct elf_file *like,
			const char *const *names, const struct cursor *bytes, size_t nr);

#endif
