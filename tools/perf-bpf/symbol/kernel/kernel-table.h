/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols of a kernel and its modules, as one boot of it, or its vmlinux, has them. */
#ifndef PERF_BPF_SYMBOL_KERNEL_TABLE_H
#define PERF_BPF_SYMBOL_KERNEL_TABLE_H

#include "base/buf.h"
#include "machine/dso.h"
#include "symbol/elf/elf-file.h"
#include "symbol/common/symtab.h"

#define KALLSYMS_MAX_SIZE (256 * MiB)

struct kernel_module {
	const char *name;
	u64 base; /* its lowest symbol of code */
};

/* When zeroed, it is empty. */
struct kernel_table {
	struct symtab symtab;
	ARRAY(struct kernel_module) modules; /* a symbol's @module counts from 1 */
	ARRAY(struct symbol) aliases;

	/* The names are in one of these. */
	struct buf text;
	struct elf_file vmlinux;
};

void kernel_table__deinit(struct kernel_table *table);

/*
 * Each fills an empty table, prints nothing, and returns 0 or a negative errno:
 *
 *   -ENOMSG         no line is in the format of kallsyms
 *   -EADDRNOTAVAIL  the kernel hid every address
 *   -ENODATA        there is no function or variable among the symbols
 *   -EFBIG          it is beyond the limit
 *   -EBADMSG        it does not decompress
 */
int kernel_table__read_kallsyms(struct kernel_table *table, int fd); /* plain or gzipped */
int kernel_table__read_running(struct kernel_table *table);
int kernel_table__read_zstd(struct kernel_table *table, const void *frames, size_t size);
int kernel_table__read_vmlinux(struct kernel_table *table); /* after opening @vmlinux */

/* The address of a symbol of the kernel proper, even if an alias displaced it. 0 if unknown. */
u64 kernel_table__address(const struct kernel_table *table, const char *name);

/* Whether they are of different builds, as far as both have the symbols that would tell. */
bool kernel_table__differs(const struct kernel_table *a, const struct kernel_table *b);

/* What to add to a recorded address to get the table's. False if the table is not for it. */
bool kernel_table__kaslr(const struct kernel_table *table, const struct dso *kernel, u64 *shift);

/* The symbols' @module for a DSO_MODULE, with the shift to its addresses. 0 if it has none. */
u32 kernel_table__module(const struct kernel_table *table, const struct dso *module, u64 *shift);

#endif
