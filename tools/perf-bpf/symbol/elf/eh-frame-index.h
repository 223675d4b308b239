/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where functions start and end, by the sorted index of the unwind rules in .eh_frame_hdr. Compilers
 * write rules for every function, and stripping leaves them.
 */
#ifndef PERF_BPF_SYMBOL_ELF_EH_FRAME_INDEX_H
#define PERF_BPF_SYMBOL_ELF_EH_FRAME_INDEX_H

#include "base/cursor.h"
#include "symbol/elf/elf-file.h"

struct eh_frame_index {
	struct cursor entries, frames;
	u64 addr, frames_addr; /* of the two sections */
};

/* It is empty if @code has no such index. @code must stay open. */
struct eh_frame_index eh_frame_index__of(const struct elf_file *code);

/* Finds the first function that starts at or after @addr. Addresses are as linked. */
bool eh_frame_index__next(const struct eh_frame_index *index, u64 addr, u64 *start, u64 *size);

#endif
