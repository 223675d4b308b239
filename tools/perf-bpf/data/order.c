// SPDX-License-Identifier: GPL-2.0-only
#include "data/order.h"

void order_queue__deinit(struct order_queue *queue)
{
	array__deinit(&queue->waiting);
	array__deinit(&queue->runs);
	array__deinit(&queue->heads);
}

static inline bool is_before(const struct record_ref *a, const struct record_ref *b)
{
	return a->when < b->when || (a->when == b->when && a->serial < b->serial);
}

static inline struct heap_item head_of(struct sorted_run *run)
{
	return (struct heap_item){ run->at->when, run->at->serial, run };
}

static int find_runs(struct order_queue *queue)
{
	struct record_ref *at = queue->waiting.items, *end = at + queue->waiting.nr;

	queue->runs.nr = 0;
	while (at < end) {
		struct record_ref *start = at;

		while (++at < end && is_before(at - 1, at))
			;
		if (array__push(&queue->runs, (struct sorted_run){ start, at }))
			return -ENOMEM;
	}
	return 0;
}

static int merge_runs(struct order_queue *queue, u64 limit, record_refs *ready)
{
	struct record_ref *to = ready->items + ready->nr;
	min_heap *heads = &queue->heads;

	array__for_each(run, &queue->runs) {
		if (run->at->when <= limit && heap__push(heads, head_of(run)))
			return -ENOMEM;
	}

	while (heads->nr > 1) {
		struct sorted_run *run = heads->items[0].data;

		*to++ = *run->at++;
		if (run->at < run->end && run->at->when <= limit)
			heap__replace_first(heads, head_of(run));
		else
			heap__remove_first(heads);
	}
	if (heads->nr) {
		struct sorted_run *run = heads->items[--heads->nr].data;

		while (run->at < run->end && run->at->when <= limit)
			*to++ = *run->at++;
	}
	ready->nr = to - ready->items;
	return 0;
}

static int flush_sorted(struct order_queue *queue, u64 limit, record_refs *ready)
{
	struct record_ref *kept = queue->waiting.items;

	if (find_runs(queue) || merge_runs(queue, limit, ready))
		return -ENOMEM;

	array__for_each(run, &queue->runs) {
		memmove(kept, run->at, (run->end - run->at) * sizeof(*kept));
		kept += run->end - run->at;
	}
	queue->waiting.nr = kept - queue->waiting.items;
	return 0;
}

int order_queue__flush(struct order_queue *queue, u64 limit, record_refs *ready)
{
	struct record_ref *kept = queue->waiting.items, *to;

	if (!queue->waiting.nr)
		return 0;
	if (array__reserve(ready, queue->waiting.nr))
		return -ENOMEM;
	if (queue->sorts)
		return flush_sorted(queue, limit, ready);

	to = ready->items + ready->nr;
	for (struct record_ref *ref = kept, *end = ref + queue->waiting.nr; ref < end; ref++)
		*(ref->when <= limit ? to++ : kept++) = *ref;
	queue->waiting.nr = kept - queue->waiting.items;
	ready->nr = to - ready->items;
	return 0;
}
