/* SPDX-License-Identifier: GPL-2.0-only */
/* The running kernel's memory, through /proc/kcore, for those whom the kernel allows that. */
#ifndef PERF_BPF_SYMBOL_KERNEL_KCORE_H
#define PERF_BPF_SYMBOL_KERNEL_KCORE_H

#include "symbol/elf/elf-file.h"

/* When zeroed, it is closed. */
struct kcore {
	bool is_open;
	int fd;
	ARRAY(struct elf_segment) segments;
};

/* Prints nothing. Returns 0 or a negative errno, and needs kcore__close() either way. */
int kcore__open(struct kcore *kcore);
void kcore__close(struct kcore *kcore);

bool kcore__read(const struct kcore *kcore, u64 addr, void *to, u32 size);

#endif
