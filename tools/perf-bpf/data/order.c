// SPDX-License-Identifier: GPL-2.0-only
#include "data/order.h"

void order_queue__deinit(struct order_queue *queue)
{
	array__deinit(&queue->waiting);
	array__deinit(&queue->scratch);
}

static size_t end_of_run(const struct record_ref *refs, size_t start, size_t nr)
{
	while (++start < nr && refs[start - 1].when <= refs[start].when)
		;
	return min(start, nr);
}

/* Merges each two neighbouring runs. Returns how many runs that made. */
static size_t merge_runs(const struct record_ref *from, struct record_ref *to, size_t nr)
{
	size_t nr_runs = 0;

	for (size_t left = 0; left < nr; nr_runs++) {
		size_t middle = end_of_run(from, left, nr), end = end_of_run(from, middle, nr);
		size_t right = middle;

		while (left < middle && right < end)
			*to++ = from[from[right].when < from[left].when ? right++ : left++];
		to = mempcpy(to, from + left, (middle - left) * sizeof(*to));
		to = mempcpy(to, from + right, (end - right) * sizeof(*to));
		left = end;
	}
	return nr_runs;
}

static int sort_refs(struct order_queue *queue, struct record_ref *refs, size_t nr)
{
	if (end_of_run(refs, 0, nr) == nr)
		return 0;
	if (array__reserve(&queue->scratch, nr))
		return -ENOMEM;

	do {
		merge_runs(refs, queue->scratch.items, nr);
	} while (merge_runs(queue->scratch.items, refs, nr) > 1);
	return 0;
}

int order_queue__flush(struct order_queue *queue, u64 limit, record_refs *ready)
{
	size_t first = ready->nr, kept = 0;

	if (!queue->waiting.nr)
		return 0;
	if (array__reserve(ready, queue->waiting.nr))
		return -ENOMEM;

	array__for_each(ref, &queue->waiting) {
		if (ref->when <= limit)
			ready->items[ready->nr++] = *ref;
		else
			queue->waiting.items[kept++] = *ref;
	}
	queue->waiting.nr = kept;
	return queue->sorts ? sort_refs(queue, ready->items + first, ready->nr - first) : 0;
}

u32 order_queue__first_block(const struct order_queue *queue, u32 block_nr)
{
	array__for_each(ref, &queue->waiting)
		block_nr = min(block_nr, ref->block_nr);
	return block_nr;
}
