// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/frame.h"

int frame__inlines(const struct frame *frame, const struct place *place,
		   struct symbolizer *symbolizer, struct source_line lines[MAX_INLINED])
{
	if (frame->kind != FRAME_UNWOUND || !place->symbol)
		return 0;
	return symbolizer__lines(symbolizer, frame->at, lines, MAX_INLINED);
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

static u64 dso_rank(const struct frame *frame)
{
	return frame->at.dso ? frame->at.dso->index + 1ULL : 0;
}

static u64 own_ip(const struct frame *frame)
{
	return frame->is_by_ip ? frame->ip : 0;
}

int frame__compare(const struct frame *a, const struct frame *b)
{
	int order = compare(dso_rank(a), dso_rank(b));

	order = order ?: compare(a->at.addr, b->at.addr);
	order = order ?: compare(own_ip(a), own_ip(b));
	return order ?: compare(a->kind << 8 | a->cpumode, b->kind << 8 | b->cpumode);
}

void frame_table__init(struct frame_table *table)
{
	*table = (struct frame_table){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void frame_table__deinit(struct frame_table *table)
{
	array__deinit(&table->all);
	arena__deinit(&table->arena);
	hash_index__deinit(&table->index);
}

static struct frame *find_or_add(struct frame_table *table, const struct frame *key, u64 hash)
{
	struct frame *frame;

	hash_index__for_each(frame, &table->index, hash) {
		if (!frame__compare(frame, key)) {
			frame->ip = min(frame->ip, key->ip);
			return frame;
		}
	}

	frame = arena__copy(&table->arena, key, sizeof(*key));
	if (!frame || table->all.nr == U32_MAX)
		return NULL;
	frame->id = table->all.nr;
	if (array__push(&table->all, frame) || hash_index__add(&table->index, hash, frame))
		return NULL;
	return frame;
}

const struct frame *frame_table__intern(struct frame_table *table, const struct frame *key)
{
	u64 hash = hash_mix(hash_mix(own_ip(key), key->at.addr * 3),
			    dso_rank(key) << 16 | key->kind << 8 | key->cpumode);
	const struct frame *frame;

	pthread_mutex_lock(&table->lock);
	frame = find_or_add(table, key, hash);
	pthread_mutex_unlock(&table->lock);
	return frame;
}
