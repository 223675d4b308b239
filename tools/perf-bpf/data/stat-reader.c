// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/text.h"
#include "data/stat-records.h"
#include "format/record.h"

#define TOO_SHORT "record is too short for its type"

/*
 * An event that the machine lacked has no records, and yet a line for each CPU or thread in every
 * round. This keeps a small file from asking for billions of them.
 */
#define MAX_UNSUPPORTED_PER_RECORD 8192

void stat_reader__deinit(struct stat_reader *reader)
{
	id_list__deinit(&reader->cpus);
	array__deinit(&reader->threads);
	array__deinit(&reader->units);
	array__deinit(&reader->counts.all);
	array__deinit(&reader->readings);
	array__deinit(&reader->last_readings);
}

static int read_threads(struct stat_reader *reader, struct cursor *in)
{
	struct stat_thread thread;
	u64 nr, tid;

	if (reader->threads.nr)
		return 0;
	if (!cursor__u64(in, &nr))
		return cursor__fail(in, TOO_SHORT);
	while (nr--) {
		if (!cursor__u64(in, &tid) || !cursor__copy(in, COMM_SIZE, thread.comm))
			return cursor__fail(in, TOO_SHORT);
		thread.tid = (u32)tid == U32_MAX ? 0 : tid;
		thread.comm[COMM_SIZE - 1] = '\0';
		if (array__push(&reader->threads, thread))
			return -ENOMEM;
	}
	return 0;
}

static int read_cpu_list(struct id_list *cpus, struct cursor *in, u16 nr)
{
	for (u16 cpu; nr; nr--) {
		if (!cursor__u16(in, &cpu))
			return cursor__fail(in, TOO_SHORT);
		if (array__push(&cpus->ids, cpu == (u16)ANY_CPU ? ANY_CPU : cpu))
			return -ENOMEM;
	}
	return 0;
}

static int read_cpu_mask(struct id_list *cpus, struct cursor *in, u16 nr_words)
{
	u16 size;
	u64 word;

	if (!cursor__u16(in, &size) || (size != sizeof(u32) && size != sizeof(u64)) ||
	    !cursor__skip(in, size - sizeof(u32)))
		return cursor__fail(in, "mask of CPUs has words of no known size");

	for (u32 i = 0; i < nr_words; i++) {
		if (!cursor__uint(in, size, &word))
			return cursor__fail(in, TOO_SHORT);
		for (; word; word &= word - 1) {
			if (array__push(&cpus->ids, i * size * 8 + __builtin_ctzll(word)))
				return -ENOMEM;
		}
	}
	return 0;
}

static int read_cpu_range(struct id_list *cpus, struct cursor *in, bool has_any)
{
	u16 first, last;
	int err = 0;

	if (!cursor__u16(in, &first) || !cursor__u16(in, &last))
		return cursor__fail(in, TOO_SHORT);
	if (has_any)
		return array__push(&cpus->ids, ANY_CPU);
	for (u32 cpu = first; !err && cpu <= last; cpu++)
		err = array__push(&cpus->ids, cpu);
	return err;
}

static int read_cpus(struct stat_reader *reader, struct cursor *in)
{
	u16 type, nr;

	if (reader->cpus.ids.nr)
		return 0;
	if (!cursor__u16(in, &type) || !cursor__u16(in, &nr))
		return cursor__fail(in, TOO_SHORT);

	switch (type) {
	case CPU_MAP_LIST:
		return read_cpu_list(&reader->cpus, in, nr);
	case CPU_MAP_MASK:
		return read_cpu_mask(&reader->cpus, in, nr);
	case CPU_MAP_RANGE:
		/* In place of a number, it has a flag and a byte of padding. */
		return read_cpu_range(&reader->cpus, in, nr);
	default:
		return cursor__fail(in, "list of CPUs is of no known kind");
	}
}

/* Before perf could add up by cache, which gave its records their last tag, these were its modes. */
static const enum aggr_mode older_aggr_modes[] = {
	AGGR_CPU,  AGGR_GLOBAL, AGGR_SOCKET, AGGR_DIE,
	AGGR_CORE, AGGR_THREAD, AGGR_GLOBAL, AGGR_NODE,
};

static int read_config(struct stat_reader *reader, struct cursor *in)
{
	u64 values[NR_STAT_CONFIG_TAGS] = {}, nr, tag, value, mode, level;
	struct stat_config *config = &reader->config;
	bool is_older;

	if (!cursor__u64(in, &nr))
		return cursor__fail(in, TOO_SHORT);
	is_older = nr <= STAT_CONFIG_CACHE_LEVEL;
	while (nr--) {
		if (!cursor__u64(in, &tag) || !cursor__u64(in, &value))
			return cursor__fail(in, TOO_SHORT);
		if (tag < NR_STAT_CONFIG_TAGS)
			values[tag] = value;
	}

	mode = values[STAT_CONFIG_AGGR_MODE];
	level = values[STAT_CONFIG_CACHE_LEVEL];
	*config = (struct stat_config){
		.aggregation.cache_level = level <= MAX_CACHE_LEVEL ? level : 0,
		.interval_ms = values[STAT_CONFIG_INTERVAL],
		.scales = values[STAT_CONFIG_SCALE],
	};
	if (is_older && mode < ARRAY_SIZE(older_aggr_modes))
		config->aggregation.mode = older_aggr_modes[mode];
	else if (mode < ARRAY_SIZE(recorded_aggr_modes))
		config->aggregation.mode = recorded_aggr_modes[mode];
	return 0;
}

static int notice_events(struct stat_reader *reader, const struct event_list *events)
{
	while (reader->units.nr < events->all.nr) {
		if (array__push(&reader->units, UNIT_NONE))
			return -ENOMEM;
	}
	return 0;
}

static int read_event_update(struct stat_reader *reader, const struct event_list *events,
			     struct cursor *in)
{
	const struct event *event;
	struct count_unit *unit;
	u64 kind, id, bits;
	const char *name;
	double scale;

	if (!cursor__u64(in, &kind) || !cursor__u64(in, &id))
		return cursor__fail(in, TOO_SHORT);
	event = event_list__find(events, id);
	if (!event)
		return 0;

	unit = &reader->units.items[event->index];
	if (kind == EVENT_UPDATE_UNIT && cursor__string(in, &name)) {
		memset(unit->name, 0, sizeof(unit->name));
		memcpy(unit->name, name, strnlen(name, sizeof(unit->name) - 1));
		text__disarm(unit->name, strlen(unit->name));
	} else if (kind == EVENT_UPDATE_SCALE && cursor__u64(in, &bits)) {
		memcpy(&scale, &bits, sizeof(scale));
		if (!isfinite(scale * (double)U64_MAX))
			return cursor__fail(in, "event's scale is no usable number");
		unit->scale = scale;
	}
	return 0;
}

static int read_reading(struct stat_reader *reader, const struct event_list *events,
			struct cursor *in)
{
	struct stat_reading reading;
	const struct event *event;
	u64 id;

	if (!cursor__u64(in, &id) || !cursor__u32(in, &reading.cpu) ||
	    !cursor__u32(in, &reading.thread) || !cursor__u64(in, &reading.total.value) ||
	    !cursor__u64(in, &reading.total.enabled) || !cursor__u64(in, &reading.total.running))
		return cursor__fail(in, TOO_SHORT);

	event = event_list__find(events, id);
	if (!event || reading.thread >= reader->threads.nr)
		return cursor__fail(in, "count is of no event or thread that the recording has");
	reading.event = event->index;
	return array__push(&reader->readings, reading);
}

static int compare_readings(const void *left, const void *right)
{
	const struct stat_reading *a = left, *b = right;

	return compare(a->event, b->event)	     ?:
		       compare(a->thread, b->thread) ?:
						       compare(a->cpu, b->cpu);
}

static int add_count(struct stat_reader *reader, const struct event *event,
		     const struct stat_reading *reading, enum count_source source)
{
	const struct stat_thread *thread = &reader->threads.items[reading->thread];
	const struct stat_reading *found = NULL;
	struct counter_reading last = {};
	struct count count = {
		.source = source,
		.name = event->name,
		.attr = &event->attr,
		.unit = reader->units.items[event->index],
		.cpu = reading->cpu,
		.tid = thread->tid,
	};

	memcpy(count.comm, thread->comm, COMM_SIZE);
	if (reader->last_readings.nr && source != SOURCE_UNSUPPORTED)
		found = bsearch(reading, reader->last_readings.items, reader->last_readings.nr,
				sizeof(*reading), compare_readings);
	if (found)
		last = found->total;
	count__advance(&count, &last, reading->total);
	return array__push(&reader->counts.all, count);
}

static int add_unsupported(struct stat_reader *reader, const struct event *event, struct cursor *in)
{
	struct stat_reading none = { event->index };
	int err = 0;

	reader->nr_unsupported += reader->threads.nr * reader->cpus.ids.nr;
	if (reader->nr_unsupported > reader->nr_records * MAX_UNSUPPORTED_PER_RECORD)
		return cursor__fail(in, "nearly all counts are missing");

	for (; none.thread < reader->threads.nr; none.thread++) {
		array__for_each(cpu, &reader->cpus.ids) {
			none.cpu = *cpu;
			err = err ?: add_count(reader, event, &none, SOURCE_UNSUPPORTED);
		}
	}
	return err;
}

static int make_counts(struct stat_reader *reader, const struct event_list *events,
		       struct cursor *in)
{
	const struct stat_reading *readings = reader->readings.items;
	size_t next = 0;
	int err = 0;

	reader->counts.all.nr = 0;
	array__for_each(event, &events->all) {
		size_t first = next;

		for (; next < reader->readings.nr && readings[next].event == (*event)->index;
		     next++)
			err = err ?: add_count(reader, *event, &readings[next], SOURCE_OWN);
		if (next == first)
			err = err ?: add_unsupported(reader, *event, in);
	}
	return err;
}

static int read_round(struct stat_reader *reader, const struct event_list *events,
		      struct cursor *in)
{
	u64 is_final, time;
	int err;

	if (!cursor__u64(in, &is_final) || !cursor__u64(in, &time))
		return cursor__fail(in, TOO_SHORT);
	if (!reader->threads.nr || !reader->cpus.ids.nr)
		return cursor__fail(in, "counts come before their threads and CPUs");

	array__sort(&reader->readings, compare_readings);
	err = make_counts(reader, events, in);
	swap(reader->readings.items, reader->last_readings.items);
	swap(reader->readings.room, reader->last_readings.room);
	reader->last_readings.nr = reader->readings.nr;
	reader->readings.nr = 0;
	if (err)
		return err;

	reader->elapsed = time - min(time, reader->time);
	reader->time = time;
	reader->nr_rounds++;
	return reader->take_round(reader->ctx, reader);
}

int stat_reader__add(struct stat_reader *reader, const struct event_list *events, struct cursor *in)
{
	u32 type = record__header(in->data, in->swap).type;

	if (notice_events(reader, events))
		return -ENOMEM;
	in->at = RECORD_HEADER_SIZE;
	reader->nr_records++;

	switch (type) {
	case RECORD_THREAD_MAP:
		return read_threads(reader, in);
	case RECORD_CPU_MAP:
		return read_cpus(reader, in);
	case RECORD_STAT_CONFIG:
		return read_config(reader, in);
	case RECORD_EVENT_UPDATE:
		return read_event_update(reader, events, in);
	case RECORD_STAT:
		return read_reading(reader, events, in);
	case RECORD_STAT_ROUND:
		return read_round(reader, events, in);
	default:
		return 0;
	}
}
