// SPDX-License-Identifier: GPL-2.0-only
#include "data/reader.h"

#include "format/sideband.h"

/* Large enough to share out among threads, and small enough to stay in their caches. */
#define BATCH_BYTES (2 * MiB)

/* Without FINISHED_ROUND records nothing is ever known to be in order, and the window fills. */
#define MAX_WINDOW (1 * GiB)

int reader__open(struct reader *reader, struct source source, struct perf_env *env)
{
	int err;

	*reader = (struct reader){ .env = env, .sideband.sorts = true };
	err = input__open(&reader->input, source, env);
	if (err)
		return err;

	stream__init(&reader->stream, &reader->input, env->events.swap);
	expander__init(&reader->expander, &env->events);
	return 0;
}

void reader__finish(struct reader *reader)
{
	order_queue__deinit(&reader->sideband);
	order_queue__deinit(&reader->records);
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
}

static int notice_new_events(struct reader *reader)
{
	const struct event_list *events = &reader->env->events;

	while (reader->stats.samples.nr < events->all.nr) {
		const struct event *event = events->all.items[reader->stats.samples.nr];

		if (!event->index)
			reader->has_times = event->attr.sample_id_all && event->layout.time;
		reader->expands |= event__needs_expanding(event);
		if (array__push(&reader->stats.samples, 0))
			return -ENOMEM;
	}
	reader->records.sorts = reader->opts.in_time_order || reader->expands;
	return 0;
}

static int damaged(struct reader *reader, const struct raw_record *record, const char *problem)
{
	input__damaged(&reader->input, stream__offset(&reader->stream, record), problem);
	return 0;
}

static struct cursor payload_of(const struct reader *reader, const struct raw_record *record)
{
	struct cursor in = cursor__over(record->data, record->header.size, reader->stream.swap);

	in.at = RECORD_HEADER_SIZE;
	return in;
}

/* A record without a time takes effect at once. */
static inline bool must_wait(const struct reader *reader, u64 time)
{
	return reader->has_times && time && time != U64_MAX;
}

/* @event is NULL unless it is a sample. */
static inline void make_ref(struct reader *reader, const struct raw_record *record,
			    const struct event *event, u64 time, struct record_ref *ref)
{
	if (!must_wait(reader, time))
		time = reader->has_times ? reader->flushed : ++reader->flushed;

	*ref = (struct record_ref){
		.data = record->data,
		.when = time,
		.event = event,
		.size = record->header.size,
		.member = event ? event->index : 0,
		.block_nr = record->block_nr,
	};
	reader->newest = max(reader->newest, ref->when);
}

static inline int add_sample(struct reader *reader, struct batch *batch,
			     const struct raw_record *record)
{
	const struct event *event = event_list__of_sample(&reader->env->events, record->data,
							  record->header.size);
	record_refs *to;
	u64 time = 0;

	if (unlikely(!event)) {
		reader->stats.orphans++;
		return 0;
	}
	if (unlikely(record->header.size < event->layout.fixed_size))
		return damaged(reader, record, "sample is too short for its event");

	if (event->layout.time)
		time = load_u64(record->data + event->layout.time, event->layout.swap);
	to = must_wait(reader, time) ? &reader->records.waiting : &batch->records;
	if (array__reserve(to, 1))
		return -ENOMEM;

	/* In place: copying a struct that was just written field by field stalls the CPU. */
	make_ref(reader, record, event, time, &to->items[to->nr++]);
	reader->stats.samples.items[event->index]++;
	return 0;
}

static bool changes_timeline(u32 type)
{
	return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT ||
	       type == PERF_RECORD_KSYMBOL || type == PERF_RECORD_BPF_EVENT ||
	       type == PERF_RECORD_CGROUP;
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
	struct record_ref ref;
	bool waits;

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

	waits = must_wait(reader, parsed.id.time);
	make_ref(reader, record, NULL, parsed.id.time, &ref);
	if (changes_timeline(parsed.type) &&
	    array__push(waits ? &reader->sideband.waiting : &batch->sideband, ref))
		return -ENOMEM;

	if (parsed.type == RECORD_CALLCHAIN_DEFERRED ? reader->expands : reader->opts.with_sideband)
		return array__push(waits ? &reader->records.waiting : &batch->records, ref);
	return 0;
}

static int flush(struct reader *reader, struct batch *batch, u64 limit)
{
	int err = order_queue__flush(&reader->records, limit, &batch->records);

	reader->flushed = max(reader->flushed, min(limit, reader->newest));
	return err ?: order_queue__flush(&reader->sideband, limit, &batch->sideband);
}

/*
 * A round means that every ring has been read again. So no later record can be older than the end
 * of the previous round.
 */
static int finish_round(struct reader *reader, struct batch *batch)
{
	u64 limit = reader->next_flush;

	reader->next_flush = reader->newest;
	return flush(reader, batch, limit);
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
		return finish_round(reader, batch);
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
		return array__push(&batch->descriptions,
				   (struct description_ref){
					   record->data, stream__offset(&reader->stream, record) });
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
					     stream__offset(&reader->stream, record));

		if (err)
			return err;
	}
	return likely(type == PERF_RECORD_SAMPLE) ? add_sample(reader, batch, record) :
						    add_other(reader, batch, record);
}

/*
 * A batch ends at a size, even within a round. But it must have some records, or the other threads
 * would sit idle.
 */
static inline bool is_full(const struct batch *batch, size_t bytes)
{
	return bytes >= BATCH_BYTES && (batch->records.nr || bytes >= 16 * BATCH_BYTES);
}

static int read_records(struct reader *reader, struct batch *batch, bool alone)
{
	struct raw_record record;

	for (size_t bytes = 0; !is_full(batch, bytes); bytes += record.header.size) {
		int result = stream__next(&reader->stream, alone && !bytes, &record);

		if (unlikely(result <= 0)) {
			batch->is_last = !result;
			return result == -EAGAIN ? 0 : result;
		}
		if (unlikely(record.header.type == RECORD_ATTR && !alone)) {
			stream__put_back(&reader->stream, &record);
			return 0;
		}

		result = add_record(reader, batch, &record);
		if (unlikely(result))
			return result;
	}
	return 0;
}

static u32 first_needed_block(const struct reader *reader)
{
	u32 block_nr = stream__open_block(&reader->stream);

	block_nr = order_queue__first_block(&reader->sideband, block_nr);
	return order_queue__first_block(&reader->records, block_nr);
}

/*
 * With no round to go by, assume that the older half of the window is complete, and release that.
 */
static int make_room_in_window(struct reader *reader, struct batch *batch)
{
	const record_refs *waiting = reader->records.waiting.nr ? &reader->records.waiting :
								  &reader->sideband.waiting;

	if (reader->stream.nr_blocks_held < MAX_WINDOW / STREAM_BLOCK_SIZE || !waiting->nr)
		return 0;
	return flush(reader, batch,
		     max(waiting->items[0].when, waiting->items[waiting->nr / 2].when));
}

int reader__fill(struct reader *reader, struct batch *batch, bool alone)
{
	int err;

	stream__release_before(&reader->stream, batch->frees_before);
	arena__deinit(&batch->arena);
	batch->records.nr = batch->sideband.nr = batch->descriptions.nr = 0;
	batch->tracing_data.len = 0;

	err = notice_new_events(reader) ?: read_records(reader, batch, alone);
	if (!err)
		err = batch->is_last ? flush(reader, batch, U64_MAX) :
				       make_room_in_window(reader, batch);
	if (!err && reader->expands)
		err = expander__run(&reader->expander, &batch->records, &batch->arena,
				    batch->is_last);

	/* Looking through the queues is wasted on a batch that took nothing out of them. */
	if (batch->records.nr || batch->sideband.nr || !reader->records.waiting.nr)
		batch->frees_before = first_needed_block(reader);
	return err;
}
