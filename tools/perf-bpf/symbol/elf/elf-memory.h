/* SPDX-License-Identifier: GPL-2.0-only */
/* An object's segments as the loader would leave them, were it loaded where it was linked. */
#ifndef PERF_BPF_SYMBOL_ELF_MEMORY_H
#define PERF_BPF_SYMBOL_ELF_MEMORY_H

#include "base/cursor.h"
#include "symbol/elf/elf-file.h"

struct memory_region {
	u64 addr;
	struct cursor bytes;
	bool is_writable;
	u8 *copy; /* that @bytes is over, if a relocation changed it */
};

/* When zeroed, it is empty. */
struct elf_memory {
	ARRAY(struct memory_region) regions;
	u8 word_size;
};

/* @file must stay open. Returns 0 or -ENOMEM. */
int elf_memory__init(struct elf_memory *memory, const struct elf_file *file);
void elf_memory__deinit(struct elf_memory *memory);

/* From @addr to the end of what the file has of its segment. Empty if there is no such. */
struct cursor elf_memory__at(const struct elf_memory *memory, u64 addr);

/* Reads a pointer, or a number of that size. */
static inline bool elf_memory__word(const struct elf_memory *memory, struct cursor *in, u64 *word)
{
	return cursor__uint(in, memory->word_size, word);
}

#endif
