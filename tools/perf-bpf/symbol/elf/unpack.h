/* SPDX-License-Identifier: GPL-2.0-only */
/* The compressed parts of an ELF file. */
#ifndef PERF_BPF_SYMBOL_ELF_UNPACK_H
#define PERF_BPF_SYMBOL_ELF_UNPACK_H

#include "symbol/elf/elf-file.h"

/*
 * If @section is compressed, replaces it with what it holds, for libdw too, until @file is closed.
 * Returns 0, -ENOMEM, or -EBADMSG if it is damaged.
 */
int elf_file__unpack(struct elf_file *file, struct elf_section *section);

/* The largest MiniDebugInfo that is read, once unpacked. A browser's has tens of MiB. */
#define MAX_MINI_DEBUG_SIZE (256 * MiB)

/*
 * Opens the MiniDebugInfo of @code: an ELF file, compressed with xz into .gnu_debugdata, with the
 * function symbols that .dynsym lacks. @mini stays closed if there is none, or it is damaged.
 * Returns 0, -ENOMEM, or -EFBIG if it is past the limit.
 */
int elf_file__open_mini_debug(struct elf_file *mini, const struct elf_file *code);

#endif
