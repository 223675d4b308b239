// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/thread-counts.h"

#include "format/sideband.h"

void thread_counts__deinit(struct thread_counts *counts)
{
	array__deinit(&counts->threads);
	array__deinit(&counts->events);
	buf__deinit(&counts->records);
	arena__deinit(&counts->arena);
}

int thread_counts__watch(void *ctx, const struct raw_record *record, __unused_arg u64 offset)
{
	struct thread_counts *counts = ctx;

	if (record->header.type == PERF_RECORD_READ) {
		buf__u16(&counts->records, record->header.size);
		buf__add(&counts->records, record->data, record->header.size);
	}
	return counts->records.err;
}

struct adder {
	struct thread_counts *counts;
	const struct event_list *events;
	struct hash_index threads, seen_events;
};

static struct thread_count *thread_of(struct adder *adder, u32 pid, u32 tid)
{
	u64 key = (u64)pid << 32 | tid;
	struct thread_count *thread = hash_index__find_u64(&adder->threads, key);

	if (thread)
		return thread;
	thread = arena__alloc(&adder->counts->arena,
			      sizeof(*thread) + adder->events->all.nr * sizeof(u64));
	if (!thread || hash_index__add_u64(&adder->threads, key, thread) ||
	    array__push(&adder->counts->threads, thread))
		return NULL;
	*thread = (struct thread_count){ pid, tid };
	return thread;
}

static int add_record(struct adder *adder, const u8 *data, size_t size)
{
	struct cursor in = cursor__over(data, size, adder->events->swap);
	struct thread_count *thread;
	const struct event *event;
	struct sideband record;
	u32 pid, tid;
	u64 value;

	if (!sideband__parse(&record, adder->events, data, size) ||
	    !cursor__skip(&in, RECORD_HEADER_SIZE) || !cursor__u32(&in, &pid) ||
	    !cursor__u32(&in, &tid) || !cursor__u64(&in, &value) || !record.event)
		return 0;

	/* With this format, the first word is no count, but the size of a group. */
	event = record.event;
	if (event->attr.read_format & PERF_FORMAT_GROUP)
		return 0;

	thread = thread_of(adder, pid, tid);
	if (!thread)
		return -ENOMEM;
	thread->values[event->index] += value;
	if (hash_index__find_u64(&adder->seen_events, event->index))
		return 0;
	return hash_index__add_u64(&adder->seen_events, event->index, thread) ?:
		       array__push(&adder->counts->events, event);
}

int thread_counts__add_up(struct thread_counts *counts, const struct event_list *events)
{
	struct cursor in = cursor__over(counts->records.data, counts->records.len, false);
	struct adder adder = { counts, events };
	const void *data;
	int err = 0;
	u16 size;

	while (!err && cursor__u16(&in, &size) && cursor__bytes(&in, size, &data))
		err = add_record(&adder, data, size);
	hash_index__deinit(&adder.threads);
	hash_index__deinit(&adder.seen_events);
	return err;
}
