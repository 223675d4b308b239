// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/frame.h"

#define MAX_FRAMES (1U << 30)
#define FRAMES_PER_TASK 2048

int frame__inlines(const struct frame *frame, const struct place *place,
		   struct symbolizer *symbolizer, struct source_line lines[MAX_INLINED])
{
	int nr;

	if (!symbolizer__shows_inlines(symbolizer) || !place->symbol)
		return 0;
	if (!place->prog)
		return frame->kind == FRAME_UNWOUND ?
			       symbolizer__lines(symbolizer, frame->at, lines, MAX_INLINED) :
			       0;

	nr = symbolizer__lines(symbolizer, frame__site(frame), lines, MAX_INLINED);
	return nr == 1 ? 0 : nr;
}

char frame__level(const struct frame *frame)
{
	switch (frame->cpumode) {
	case PERF_RECORD_MISC_KERNEL:
		return 'k';
	case PERF_RECORD_MISC_USER:
		return '.';
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return 'g';
	case PERF_RECORD_MISC_GUEST_USER:
		return 'u';
	default:
		return 'H';
	}
}

void frame_table__deinit(struct frame_table *table)
{
	array__deinit(&table->all);
	arena__deinit(&table->arena);
	hash_index__deinit(&table->index);
}

/*
 * The index stores the id and flags in place of a pointer, so that a look-up does not touch the
 * frame. That halves its cache misses.
 */
#define ENTRY(id, flags) ((void *)(((uintptr_t)(id) << 2) | (flags) | 1))
#define ENTRY_ID(entry) ((uintptr_t)(entry) >> 2)
#define IS_SPLIT 2

static void *add_frame(struct frame_table *table, const struct address *address, u64 hash,
		       const struct place *place)
{
	struct frame *frame = arena__alloc(&table->arena, sizeof(*frame));
	bool is_split = table->splits_all || (place && !place->symbol);
	void *entry = ENTRY(table->all.nr, is_split ? IS_SPLIT : 0);

	if (!frame || table->all.nr == MAX_FRAMES)
		return NULL;

	*frame = address__frame(address);
	frame->id = table->all.nr;
	if (place)
		frame->place = *place;
	if (array__push(&table->all, frame) || hash_index__add(&table->index, hash, entry))
		return NULL;
	return entry;
}

static void *add_first(struct frame_table *table, const struct address *address, u64 hash)
{
	struct place place;

	if (!table->splits_by_ip || address->at.addr == address->ip)
		return add_frame(table, address, hash, NULL);
	if (symbolizer__name(table->symbolizer, address->at, &place))
		return NULL;
	return add_frame(table, address, hash, &place);
}

int frame_table__intern(struct frame_table *table, const struct address *address, u32 *id)
{
	u64 hash = address__hash(address);
	void *entry = hash_index__first(&table->index, hash) ?: add_first(table, address, hash);

	if ((uintptr_t)entry & IS_SPLIT) {
		const struct frame *first = table->all.items[ENTRY_ID(entry)];

		hash = hash_mix(hash, address->ip);
		if (first->ip != address->ip)
			entry = hash_index__first(&table->index, hash);
		entry = entry ?: add_frame(table, address, hash, &first->place);
	}
	*id = ENTRY_ID(entry);
	return entry ? 0 : -ENOMEM;
}

static int name_some_frames(void *ctx, size_t task, __unused_arg unsigned int worker)
{
	struct frame_table *table = ctx;
	struct task_items items = items_of_task(table->all.nr, FRAMES_PER_TASK, task);
	int err = 0;

	for (size_t i = items.first; !err && i < items.end; i++) {
		struct frame *frame = table->all.items[i];

		if (!frame->place.dso_name)
			err = symbolizer__name(table->symbolizer, frame->at, &frame->place);
	}
	return err;
}

int frame_table__name(struct frame_table *table, struct workers *workers)
{
	hash_index__deinit(&table->index);
	return workers__run(workers, nr_tasks_for(table->all.nr, FRAMES_PER_TASK), name_some_frames,
			    table);
}
