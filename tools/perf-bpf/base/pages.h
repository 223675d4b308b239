/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERF_BPF_BASE_PAGES_H
#define PERF_BPF_BASE_PAGES_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/types.h"

#define HUGE_PAGE (2 * MiB)

/*
 * For a block from malloc() that is read all over: in small pages, faults and TLB misses take a
 * tenth of a long report. Returns @block, which may be NULL.
 */
static inline void *prefer_huge_pages(void *block, size_t size)
{
	if (block && size >= HUGE_PAGE) {
		size_t into_page = (uintptr_t)block % getpagesize();

		/* From the start of the mapping, which mremap() could not grow if it were split. */
		madvise((u8 *)block - into_page, size + into_page, MADV_HUGEPAGE);
	}
	return block;
}

#endif
