/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A radix sort of pairs of a key and a pointer. It never touches the items themselves, so it does
 * not miss the cache.
 */
#ifndef PERF_BPF_BASE_RADIX_H
#define PERF_BPF_BASE_RADIX_H

#include "base/types.h"

struct keyed {
	u64 key;
	void *item;
};

/* Ascending and stable. @spare is scratch space for @nr items. */
void sort_keyed(struct keyed *items, struct keyed *spare, size_t nr);

#endif
