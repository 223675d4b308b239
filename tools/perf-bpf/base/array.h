/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing array. All zeroes is empty. Growing moves the items. */
#ifndef PERF_BPF_BASE_ARRAY_H
#define PERF_BPF_BASE_ARRAY_H

#include "base/types.h"

#define ARRAY(type)          \
	struct {             \
		type *items; \
		size_t nr;   \
		size_t room; \
	}

int array__grow(void *items, size_t *room, size_t wanted, size_t item_size);

/* Makes room for @more items after the last. Returns 0 or -ENOMEM. */
#define array__reserve(a, more)                  \
	(likely((a)->room - (a)->nr >= (more)) ? \
		 0 :                             \
		 array__grow(&(a)->items, &(a)->room, (a)->nr + (more), sizeof(*(a)->items)))

/* Returns 0 or -ENOMEM. */
#define array__push(a, ...) \
	(array__reserve(a, 1) ? -ENOMEM : ((a)->items[(a)->nr++] = (__VA_ARGS__), 0))

#define array__for_each(item, a) \
	for (__auto_type item = (a)->items; item && item < (a)->items + (a)->nr; item++)

#define array__sort(a, cmp) \
	((a)->nr ? qsort((a)->items, (a)->nr, sizeof(*(a)->items), cmp) : (void)0)

#define array__deinit(a) (free((a)->items), (void)memset(a, 0, sizeof(*(a))))

/* For a local: "ARRAY(u32) ids __autofree_array = {};". The items are the first member. */
#define __autofree_array __autofree

#endif
