// SPDX-License-Identifier: GPL-2.0-only
#include "data/reader.h"

#include "base/log.h"
#include "format/sideband.h"

/* Large enough to share out among threads, and small enough to stay in their caches. */
#define BATCH_BYTES (1 * MiB)

/*
 * Once the records that wait take this much memory, more go to the backlog. It is higher where that
 * means writing them out.
 */
#define MAX_HELD (5 * MiB)
#define MAX_HELD_IF_COPIED (32 * MiB)

/* Without FINISHED_ROUND records nothing is known to be in order before the end, and a pipe has none. */
#define MAX_COPIES (1 * GiB)

/* Chunks pile up in memory if each has one old record, or if all have the same time. */
#define MAX_LOADED (1 * GiB)

int reader__open(struct reader *reader, struct source source, struct perf_env *env)
{
	int err;

	*reader = (struct reader){ .env = env, .sideband.sorts = true, .max_loaded = MAX_LOADED };
	err = input__open(&reader->input, source, env);
	if (err)
		return err;

	stream__init(&reader->stream, &reader->input, env->events.swap);
	backlog__init(&reader->backlog, &reader->stream);
	expander__init(&reader->expander, &env->events);
	return 0;
}

void reader__finish(struct reader *reader)
{
	order_queue__deinit(&reader->sideband);
	order_queue__deinit(&reader->records);
	backlog__deinit(&reader->backlog);
	stream__deinit(&reader->stream);
	reader->stream = (struct stream){};
}

void reader__close(struct reader *reader)
{
	reader__finish(reader);
	array__deinit(&reader->stats.samples);
	note__deinit(&reader->note);
	expander__deinit(&reader->expander);
	input__close(&reader->input);
}

void batch__deinit(struct batch *batch)
{
	array__deinit(&batch->records);
	array__deinit(&batch->sideband);
	array__deinit(&batch->descriptions);
	buf__deinit(&batch->tracing_data);
	arena__deinit(&batch->arena);
	batch->blocks = NULL;
}

static int notice_new_events(struct reader *reader)
{
	const struct event_list *events = &reader->env->events;

	while (reader->stats.samples.nr < events->all.nr) {
		const struct event *event = events->all.items[reader->stats.samples.nr];

		if (!event->index)
			reader->has_times = event->attr.sample_id_all && event->layout.time &&
					    !reader->opts.as_stored;
		reader->expands |= event__needs_expanding(event);
		if (array__push(&reader->stats.samples, 0))
			return -ENOMEM;
	}
	reader->records.sorts = reader->opts.in_time_order || reader->expands;
	return 0;
}

static int damaged(struct reader *reader, const struct raw_record *record, const char *problem)
{
	input__damaged(&reader->input, stream__offset(&reader->stream, record->data), problem);
	return 0;
}

static struct cursor payload_of(const struct reader *reader, const struct raw_record *record)
{
	struct cursor in = cursor__over(record->data, record->header.size, reader->stream.swap);

	in.at = RECORD_HEADER_SIZE;
	return in;
}

static bool changes_timeline(u32 type)
{
	return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT ||
	       type == PERF_RECORD_KSYMBOL || type == PERF_RECORD_BPF_EVENT ||
	       type == PERF_RECORD_CGROUP;
}

static inline int add_ref(record_refs *to, const struct raw_record *record,
			  const struct event *event, u64 when, u32 serial)
{
	if (array__reserve(to, 1))
		return -ENOMEM;

	/* In place: copying a struct that was just written field by field stalls the CPU. */
	to->items[to->nr++] = (struct record_ref){
		.data = record->data,
		.when = when,
		.event = event,
		.size = record->header.size,
		.member = event ? event->index : 0,
		.serial = serial,
	};
	record->block->is_used = true;
	return 0;
}

/* Adds it to those of the two lists that it is for. @event is NULL unless it is a sample. */
static __always_inline int add_refs(const struct reader *reader, record_refs *records,
				    record_refs *sideband, const struct raw_record *record,
				    const struct event *event, u64 when, u32 serial)
{
	u32 type = record->header.type;

	if (!event && changes_timeline(type) && add_ref(sideband, record, NULL, when, serial))
		return -ENOMEM;
	if (event ||
	    (type == RECORD_CALLCHAIN_DEFERRED ? reader->expands : reader->opts.with_sideband))
		return add_ref(records, record, event, when, serial);
	return 0;
}

static __always_inline int hold(struct reader *reader, const struct raw_record *record,
				const struct event *event, u64 time, u32 serial)
{
	record->block->until = max(record->block->until, time);
	return add_refs(reader, &reader->records.waiting, &reader->sideband.waiting, record, event,
			time, serial);
}

static inline bool has_no_room(const struct reader *reader)
{
	size_t held = reader->stream.blocks.held_bytes;

	return held >= (reader->opts.max_held ?: MAX_HELD) &&
	       (held >= MAX_HELD_IF_COPIED || stream__can_reread(&reader->stream));
}

/* For the record that the stream has just returned. */
static __always_inline int enqueue(struct reader *reader, struct batch *batch,
				   const struct raw_record *record, const struct event *event,
				   u64 time)
{
	u32 serial = reader->serial++;

	if (unlikely(reader->opts.only_counts))
		return 0;
	if (unlikely(!reader->has_times || !is_real_time(time))) {
		time = reader->has_times ? reader->flushed : ++reader->flushed;
		reader->newest = max(reader->newest, time);
		return add_refs(reader, &batch->records, &batch->sideband, record, event, time,
				serial);
	}

	reader->newest = max(reader->newest, time);
	if (!has_no_room(reader))
		return hold(reader, record, event, time, serial);
	return backlog__add(&reader->backlog,
			    &(struct record_run){ record->data, record->header.size, 1, serial,
						  time, time });
}

/* Like hold(), for the samples that come next in @framer. */
static __always_inline int hold_samples(struct reader *reader, struct framer *framer, u32 serial,
					u64 *counts, struct record_run *run)
{
	record_refs *waiting = &reader->records.waiting;

	if (array__reserve(waiting, SMALL_BLOCK / MIN_TIMED_SAMPLE_SIZE))
		return -ENOMEM;
	*run = framer__take_samples(framer, SMALL_BLOCK, &reader->env->events, serial,
				    waiting->items + waiting->nr, counts);
	if (run->nr) {
		waiting->nr += run->nr;
		framer->block->is_used = true;
		framer->block->until = max(framer->block->until, run->newest);
	}
	return 0;
}

/* Does for a run of samples what add_record() does for each. Returns its size, which may be 0. */
static ssize_t add_samples(struct reader *reader)
{
	struct framer *framer = reader->stream.current;
	u64 *counts = reader->stats.samples.items;
	struct record_run run;
	int err = 0;

	if (!reader->has_times || reader->opts.watch)
		return 0;

	if (reader->opts.only_counts) {
		run = framer__take_samples(framer, LARGE_BLOCK, &reader->env->events,
					   reader->serial, NULL, counts);
	} else if (has_no_room(reader)) {
		run = framer__take_samples(framer, backlog__room(&reader->backlog),
					   &reader->env->events, reader->serial, NULL, counts);
		err = run.nr ? backlog__add(&reader->backlog, &run) : 0;
	} else {
		err = hold_samples(reader, framer, reader->serial, counts, &run);
	}
	if (err)
		return err;

	reader->serial += run.nr;
	reader->newest = max(reader->newest, run.newest);
	reader->stats.total += run.nr;
	reader->stats.by_type[PERF_RECORD_SAMPLE] += run.nr;
	return run.size;
}

static inline u64 time_of_sample(const struct event *event, const struct raw_record *record)
{
	return event->layout.time ?
		       load_u64(record->data + event->layout.time, event->layout.swap) :
		       0;
}

static inline int add_sample(struct reader *reader, struct batch *batch,
			     const struct raw_record *record)
{
	const struct event *event = event_list__of_sample(&reader->env->events, record->data,
							  record->header.size);

	if (unlikely(!event)) {
		reader->stats.orphans++;
		return 0;
	}
	if (unlikely(record->header.size < event->layout.fixed_size))
		return damaged(reader, record, "sample is too short for its event");

	reader->stats.samples.items[event->index]++;
	return enqueue(reader, batch, record, event, time_of_sample(event, record));
}

/*
 * Whether a throttle record is from a clock event on an idle CPU. The kernel limits samples per
 * tick, and an idle CPU has no ticks, so it throttles although no work is missed.
 */
static bool is_idle_clock(const struct reader *reader, const struct raw_record *record, u32 pid)
{
	const struct event *event = event_list__of_sideband(&reader->env->events, record->data,
							    record->header.size);

	return !pid && event && event->attr.type == PERF_TYPE_SOFTWARE;
}

static int add_sideband(struct reader *reader, struct batch *batch, const struct raw_record *record)
{
	struct sideband parsed;

	if (!record__type_name(record->header.type))
		return 0;
	if (!sideband__parse(&parsed, &reader->env->events, record->data, record->header.size))
		return damaged(reader, record, "record is too short for its type");

	if (parsed.type == PERF_RECORD_LOST)
		reader->stats.lost_records += parsed.lost.count;
	if (parsed.type == PERF_RECORD_LOST_SAMPLES && !sideband__counts_filtered(&parsed))
		reader->stats.lost_samples += parsed.lost.count;
	if (parsed.type == PERF_RECORD_THROTTLE && !is_idle_clock(reader, record, parsed.id.pid))
		reader->stats.throttles++;

	return enqueue(reader, batch, record, NULL, parsed.id.time);
}

/* It has been checked once, but someone may have changed the file since. */
static inline int hold_again(struct reader *reader, const struct raw_record *record, u32 serial)
{
	const struct event_list *events = &reader->env->events;
	const struct event *event;
	struct sideband parsed;

	if (likely(record->header.type == PERF_RECORD_SAMPLE)) {
		event = event_list__of_sample(events, record->data, record->header.size);
		if (likely(event && record->header.size >= event->layout.fixed_size &&
			   time_of_sample(event, record)))
			return hold(reader, record, event, time_of_sample(event, record), serial);
	} else if (sideband__parse(&parsed, events, record->data, record->header.size) &&
		   parsed.id.time) {
		return hold(reader, record, NULL, parsed.id.time, serial);
	}
	return pr_fail(-ESTALE,
		       "%s changed while it was being read; try again when nothing writes to it",
		       reader->input.source.name);
}

static bool has_backlog_due(const struct reader *reader)
{
	return reader->backlog.chunks.nr && backlog__oldest(&reader->backlog) <= reader->due;
}

/* Holds the records of the chunk that was just loaded. */
static int hold_chunk(struct reader *reader, u32 serial)
{
	for (;;) {
		struct raw_record record;
		struct record_run run;
		int err = hold_samples(reader, &reader->backlog.loaded, serial, NULL, &run);

		if (err || !backlog__next(&reader->backlog, &record))
			return err;
		serial += run.nr;
		err = hold_again(reader, &record, serial++);
		if (err)
			return err;
	}
}

/*
 * Brings back enough of the backlog for one batch. A flush looks at all that waits, so with more
 * waiting it is only worth a larger batch.
 */
static ssize_t load_backlog(struct reader *reader)
{
	size_t bytes = 0, wanted = max(BATCH_BYTES, reader->stream.blocks.held_bytes / 4);

	while (bytes < wanted && has_backlog_due(reader)) {
		u32 serial;
		int size = backlog__load(&reader->backlog, &serial);
		int err = size < 0 ? size : hold_chunk(reader, serial);

		if (err)
			return err;
		bytes += size;
	}
	return bytes;
}

/* Hands on the records that are due, or the oldest of them. Returns how many bytes it has loaded. */
static ssize_t flush(struct reader *reader, struct batch *batch)
{
	ssize_t bytes = backlog__end_chunk(&reader->backlog) ?: load_backlog(reader);
	u64 limit;

	if (bytes < 0)
		return bytes;

	reader->is_flushing = has_backlog_due(reader);
	limit = reader->is_flushing ? backlog__oldest(&reader->backlog) - 1 : reader->due;
	if (reader->stream.blocks.held_bytes >= reader->max_loaded)
		limit = U64_MAX;
	reader->flushed = max(reader->flushed, min(limit, reader->newest));
	if (order_queue__flush(&reader->records, limit, &batch->records) ||
	    order_queue__flush(&reader->sideband, limit, &batch->sideband))
		return -ENOMEM;

	block_pool__hand_on(&reader->stream.blocks, limit, &batch->blocks);
	return bytes;
}

static void start_flush(struct reader *reader, u64 due)
{
	reader->due = due;
	reader->is_flushing = true;
}

/*
 * A round means that every ring has been read again. So no later record can be older than the end
 * of the previous round.
 */
static void finish_round(struct reader *reader)
{
	start_flush(reader, reader->next_due);
	reader->next_due = reader->newest;
}

static int add_event(struct reader *reader, const struct raw_record *record)
{
	struct cursor in = payload_of(reader, record), ids = in, peek = in;
	u32 attr_size = 0;
	int err;

	if (cursor__skip(&peek, offsetof(struct perf_event_attr, size)))
		cursor__u32(&peek, &attr_size);
	attr_size = attr_size ?: PERF_ATTR_SIZE_VER0;
	cursor__skip(&ids, attr_size);

	err = input__add_event(reader->env, &in, attr_size, &ids);
	if (err == -EBADMSG)
		err = damaged(reader, record, in.problem);
	return err ?: notice_new_events(reader);
}

static int add_tracing_data(struct reader *reader, struct batch *batch,
			    const struct raw_record *record)
{
	struct cursor in = payload_of(reader, record);
	const void *inside;
	u32 size;

	if (!cursor__u32(&in, &size))
		return damaged(reader, record, "record is too short for its type");

	/* simpleperf puts the data inside the record. */
	batch->tracing_data.len = 0;
	if (cursor__left(&in) > sizeof(u32) && cursor__bytes(&in, size, &inside)) {
		buf__add(&batch->tracing_data, inside, size);
		return batch->tracing_data.err;
	}
	return stream__take_payload(&reader->stream, size, &batch->tracing_data);
}

static int skip_auxtrace(struct reader *reader, const struct raw_record *record)
{
	struct cursor in = payload_of(reader, record);
	u64 size;

	if (!cursor__u64(&in, &size))
		return damaged(reader, record, "record is too short for its type");
	return stream__take_payload(&reader->stream, size, NULL);
}

static int add_other(struct reader *reader, struct batch *batch, const struct raw_record *record)
{
	switch (record->header.type) {
	case RECORD_FINISHED_ROUND:
		if (reader->opts.as_stored)
			return add_sideband(reader, batch, record);
		finish_round(reader);
		return 0;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return stream__unpack(&reader->stream, record);
	case RECORD_ATTR:
		return add_event(reader, record);
	case RECORD_TRACING_DATA:
		return add_tracing_data(reader, batch, record);
	case RECORD_AUXTRACE:
		return skip_auxtrace(reader, record);
	case RECORD_EVENT_TYPE:
	case RECORD_EVENT_UPDATE:
	case RECORD_BUILD_ID:
	case RECORD_TIME_CONV:
	case RECORD_FEATURE:
	case RECORD_THREAD_MAP ... RECORD_STAT_ROUND:
		record->block->is_used = true;
		return array__push(&batch->descriptions,
				   (struct description_ref){
					   record->data,
					   stream__offset(&reader->stream, record->data) });
	default:
		if (record->header.type >= RECORD_FIRST_USER_TYPE)
			return 0;
		return add_sideband(reader, batch, record);
	}
}

static inline int add_record(struct reader *reader, struct batch *batch,
			     const struct raw_record *record)
{
	u32 type = record->header.type;

	reader->stats.total++;
	if (type < NR_RECORD_TYPES)
		reader->stats.by_type[type]++;

	if (unlikely(reader->opts.watch)) {
		int err = reader->opts.watch(reader->opts.ctx, record,
					     stream__offset(&reader->stream, record->data));

		if (err)
			return err;
	}
	return likely(type == PERF_RECORD_SAMPLE) ? add_sample(reader, batch, record) :
						    add_other(reader, batch, record);
}

/*
 * A batch ends at a size, even within a round. But it should have some records, or the other threads
 * would sit idle. What cannot be read again is copied to a temporary file, whose size is checked
 * between batches, so those end sooner.
 */
static inline bool is_full(const struct reader *reader, const struct batch *batch, size_t bytes)
{
	if (bytes < BATCH_BYTES)
		return false;
	return batch->records.nr || batch->sideband.nr || batch->descriptions.nr ||
	       bytes >= (stream__can_reread(&reader->stream) ? 256 : 16) * BATCH_BYTES;
}

static int read_records(struct reader *reader, struct batch *batch, bool alone)
{
	struct raw_record record;

	for (size_t bytes = 0; !is_full(reader, batch, bytes);) {
		ssize_t result;

		if (unlikely(reader->is_flushing)) {
			result = flush(reader, batch);
			batch->is_last = reader->due == U64_MAX && !reader->is_flushing;
			if (result < 0 || batch->is_last)
				return min(result, 0);
			bytes += result;
			continue;
		}

		result = add_samples(reader);
		if (unlikely(result < 0))
			return result;
		bytes += result;

		result = stream__next(&reader->stream, alone && !bytes, &record);
		if (unlikely(result < 0))
			return result == -EAGAIN ? 0 : result;
		if (unlikely(!result)) {
			start_flush(reader, U64_MAX);
			continue;
		}
		if (unlikely(record.header.type == RECORD_ATTR && !alone)) {
			stream__put_back(&reader->stream, &record);
			return 0;
		}

		result = add_record(reader, batch, &record);
		if (unlikely(result))
			return result;
		bytes += record.header.size;
	}
	return 0;
}

int reader__fill(struct reader *reader, struct batch *batch, bool alone)
{
	u64 oldest = backlog__oldest(&reader->backlog);
	int err;

	block_pool__take_back(&reader->stream.blocks, &batch->blocks);
	arena__deinit(&batch->arena);
	batch->records.nr = batch->sideband.nr = batch->descriptions.nr = 0;
	batch->tracing_data.len = 0;

	/* With no round to go by, assume that the older half is complete. */
	if (!reader->is_flushing && reader->backlog.size_of_copies >= MAX_COPIES)
		start_flush(reader, oldest + (reader->newest - oldest) / 2);

	err = notice_new_events(reader) ?: read_records(reader, batch, alone);
	if (!err && reader->expands)
		err = expander__run(&reader->expander, &batch->records, &batch->arena,
				    batch->is_last);
	block_pool__hand_on(&reader->stream.blocks, 0, &batch->blocks);
	return err;
}
