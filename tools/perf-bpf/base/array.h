/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing array. When zeroed, it is empty. Growing moves the items. */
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
#define array__reserve(a, more)                                                                  \
	({                                                                                       \
		size_t more__ = (more);                                                          \
		__auto_type growing__ = (a);                                                     \
		likely(growing__->room - growing__->nr >= more__) ?                              \
			0 :                                                                      \
			array__grow(&growing__->items, &growing__->room, growing__->nr + more__, \
				    sizeof(*growing__->items));                                  \
	})

/* Appends a copy of the value, which is evaluated before the array grows. Returns 0 or -ENOMEM. */
#define array__push(a, ...) __array_push(a, __unique(item), __VA_ARGS__)
#define __array_push(a, item, ...)                                         \
	({                                                                 \
		typeof(*(a)->items) item = (__VA_ARGS__);                  \
		__auto_type pushed_to__ = (a);                             \
		array__reserve(pushed_to__, 1) ?                           \
			-ENOMEM :                                          \
			(pushed_to__->items[pushed_to__->nr++] = item, 0); \
	})

/*
 * Declares @item, and points it at each item in turn. The body must not make the array grow.
 * The outer loop runs once: it is only there to declare a second variable, which holds @a.
 */
#define array__for_each(item, a)                                                                   \
	for (typeof(*(a)) *item##_array__ = (a), **item##_once__ = &item##_array__; item##_once__; \
	     item##_once__ = NULL)                                                                 \
	__array_each_item(item, item##_array__)
#define __array_each_item(item, a) \
	for (__auto_type item = (a)->items; item && item < (a)->items + (a)->nr; item++)

#define array__sort(a, cmp)                                                                  \
	({                                                                                   \
		__auto_type sorted__ = (a);                                                  \
		if (sorted__->nr)                                                            \
			qsort(sorted__->items, sorted__->nr, sizeof(*sorted__->items), cmp); \
	})

/* Frees the items, but nothing that they point to, and leaves the array empty. */
#define array__deinit(a)                                    \
	({                                                  \
		__auto_type freed__ = (a);                  \
		free(freed__->items);                       \
		(void)memset(freed__, 0, sizeof(*freed__)); \
	})

/* For a local: "ARRAY(u32) ids __autofree_array = {};". The items are the first member. */
#define __autofree_array __autofree

#endif
