/* SPDX-License-Identifier: GPL-2.0-only */
/* The code of the kernel functions that a recording has samples in, as the kernel ran it. */
#ifndef PERF_BPF_ENV_KERNEL_CODE_H
#define PERF_BPF_ENV_KERNEL_CODE_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/hash.h"

struct saved_function {
	u32 size;
	u8 bytes[];
};

/* When zeroed, it is empty. */
struct kernel_code {
	struct hash_index functions; /* by address */
	struct arena arena;
};

void kernel_code__deinit(struct kernel_code *code);

/* Adds the entries of a NOTE_KERNEL_CODE. The first for an address stays. */
int kernel_code__read(struct kernel_code *code, struct cursor *in);

/* The function that starts at @addr, or NULL. */
static inline const struct saved_function *kernel_code__find(const struct kernel_code *code,
							     u64 addr)
{
	return hash_index__find_u64(&code->functions, addr);
}

#endif
