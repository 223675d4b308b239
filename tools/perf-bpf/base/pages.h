/* SPDX-License-Identifier: GPL-2.0-only */
/* A hint to the kernel about large allocations. */
#ifndef PERF_BPF_BASE_PAGES_H
#define PERF_BPF_BASE_PAGES_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/types.h"

#define HUGE_PAGE (2 * MiB)

/*
 * Asks for huge pages for a large block from malloc() that is accessed at random. With small pages,
 * faults and TLB misses take a tenth of a long report. Returns @block, which may be NULL.
 */
static inline void *prefer_huge_pages(void *block, size_t size)
{
	if (block && size >= HUGE_PAGE) {
		size_t into_page = (uintptr_t)block % getpagesize();

		/*
		 * Advise from the start of the mapping. Otherwise it would be split, and mremap()
		 * could not grow it.
		 */
		madvise((u8 *)block - into_page, size + into_page, MADV_HUGEPAGE);
	}
	return block;
}

#endif
