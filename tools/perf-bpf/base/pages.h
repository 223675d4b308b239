/* SPDX-License-Identifier: GPL-2.0-only */
/* Large allocations. With small pages, their faults and TLB misses take a fifth of a long report. */
#ifndef PERF_BPF_BASE_PAGES_H
#define PERF_BPF_BASE_PAGES_H

#include <sys/mman.h>
#include <unistd.h>

#include "base/types.h"

/* Since Linux 5.14. An older one refuses it, and then faults page by page. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define MANY_PAGES (128 * KiB)
#define HUGE_PAGE (2 * MiB)

/* Asks for huge pages for a large block from malloc(). Returns @block, which may be NULL. */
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

/*
 * Zeroed memory that will all be used soon, for free(). A large block starts at a huge page, or its
 * two ends would get small ones. NULL when out of memory.
 */
static inline void *alloc_pages(size_t size)
{
	void *block;

	if (size < MANY_PAGES)
		return calloc(1, size);
	if (posix_memalign(&block, size < HUGE_PAGE ? (size_t)getpagesize() : HUGE_PAGE, size))
		return NULL;

	/* One call costs half as much as a fault for each page. */
	madvise(prefer_huge_pages(block, size), size, MADV_POPULATE_WRITE);
	return memset(block, 0, size);
}

#endif
