/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary heap whose first item is the least: by @key, and among equal keys by @rank. */
#ifndef PERF_BPF_BASE_HEAP_H
#define PERF_BPF_BASE_HEAP_H

#include "base/array.h"

struct heap_item {
	u64 key, rank;
	void *data;
};

/* When zeroed, it is empty. Free it with array__deinit(). */
typedef ARRAY(struct heap_item) min_heap;

static inline bool heap_item__is_less(const struct heap_item *a, const struct heap_item *b)
{
	return a->key < b->key || (a->key == b->key && a->rank < b->rank);
}

/* Returns 0 or -ENOMEM. */
static inline int heap__push(min_heap *heap, struct heap_item item)
{
	size_t at = heap->nr;

	if (array__push(heap, item))
		return -ENOMEM;
	for (; at && heap_item__is_less(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
	return 0;
}

static inline void heap__replace_first(min_heap *heap, struct heap_item item)
{
	struct heap_item *items = heap->items;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->nr; at = child) {
		child += child + 1 < heap->nr &&
			 heap_item__is_less(&items[child + 1], &items[child]);
		if (!heap_item__is_less(&items[child], &item))
			break;
		items[at] = items[child];
	}
	items[at] = item;
}

static inline void heap__remove_first(min_heap *heap)
{
	heap__replace_first(heap, heap->items[--heap->nr]);
}

#endif
