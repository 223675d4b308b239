/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorts by a key that lies beside each item's address, so that it never looks at the items. */
#ifndef PERF_BPF_BASE_RADIX_H
#define PERF_BPF_BASE_RADIX_H

#include "base/types.h"

struct keyed {
	u64 key;
	void *item;
};

/* Ascending and stable. @spare has room for as many. */
void sort_keyed(struct keyed *items, struct keyed *spare, size_t nr);

#endif
