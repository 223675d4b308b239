// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "data/stat-records.h"
#include "format/record.h"

#define MAX_THREADS ((RECORD_MAX_SIZE - RECORD_HEADER_SIZE - 8) / (sizeof(u64) + COMM_SIZE))

/* The counts of one event. Its id is its place among the events, from 1. */
struct series {
	const struct count *first;
	size_t nr;
	u64 id;
};

/* Steps to the next event, from a zeroed @series to the first. Returns false after the last. */
static bool series__next(struct series *series, const struct counts *counts)
{
	const struct count *end = counts->all.items + counts->all.nr;

	series->first = series->id++ ? series->first + series->nr : counts->all.items;
	series->nr = 0;
	while (series->first + series->nr < end &&
	       count__has_same_event(series->first, series->first + series->nr))
		series->nr++;
	return series->nr;
}

static int add_event(struct writer *writer, const struct series *series)
{
	union full_attr attr = *(const union full_attr *)series->first->attr;
	struct event *event;
	int err;

	/* perf refuses a file whose events could not tell their samples apart, and the reverse. */
	attr.attr.sample_type = writer->is_pipe ? 0 : PERF_SAMPLE_IDENTIFIER;
	err = event_list__add(&writer->env->events, &attr, &event);
	err = err ?: event_list__add_id(&writer->env->events, event, series->id);
	return err ?: event__set_name(event, series->first->name);
}

static size_t begin_update(const struct series *series, enum event_update_kind kind,
			   struct buf *out)
{
	size_t begin = record__begin(out, RECORD_EVENT_UPDATE, 0);

	buf__u64(out, kind);
	buf__u64(out, series->id);
	return begin;
}

static void add_unit(const struct series *series, struct buf *out)
{
	const struct count_unit *unit = &series->first->unit;
	size_t begin = begin_update(series, EVENT_UPDATE_UNIT, out);

	buf__add(out, unit->name, strlen(unit->name) + 1);
	record__end(out, begin);

	begin = begin_update(series, EVENT_UPDATE_SCALE, out);
	buf__add(out, &unit->scale, sizeof(unit->scale));
	record__end(out, begin);
}

static int compare_cpus(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

/* Those on which any of the counts is. ANY_CPU becomes the -1 that perf has for it. */
static void add_cpus(const struct count *counts, size_t nr, struct buf *out)
{
	ARRAY(u32) cpus __autofree_array = {};
	size_t kept = 0;

	for (size_t i = 0; i < nr; i++) {
		if (array__push(&cpus, counts[i].cpu))
			buf__fail(out, -ENOMEM);
	}
	array__sort(&cpus, compare_cpus);
	array__for_each(cpu, &cpus) {
		if (!kept || *cpu != cpus.items[kept - 1])
			cpus.items[kept++] = *cpu;
	}

	buf__u16(out, CPU_MAP_LIST);
	buf__u16(out, kept);
	for (size_t i = 0; i < kept; i++)
		buf__u16(out, cpus.items[i]);
}

static void add_own_cpus(const struct series *series, struct buf *out)
{
	size_t begin = begin_update(series, EVENT_UPDATE_CPUS, out);

	add_cpus(series->first, series->nr, out);
	record__end(out, begin);
}

/* @widest has a count for each thread, or if CPUs are counted, none that has a thread. */
static int add_threads(const struct series *widest, struct buf *out)
{
	size_t begin = record__begin(out, RECORD_THREAD_MAP, 0);
	size_t nr = widest->first->tid ? widest->nr : 1;

	if (nr > MAX_THREADS)
		return pr_fail(-E2BIG,
			       "a recording has room for %zu threads, not %zu; count CPUs with -a",
			       (size_t)MAX_THREADS, nr);

	buf__u64(out, nr);
	for (const struct count *count = widest->first; count < widest->first + nr; count++) {
		buf__u64(out, count->tid ?: U64_MAX);
		buf__add(out, count->comm, COMM_SIZE);
	}
	record__end(out, begin);
	return 0;
}

static void add_config(const struct stat_config *config, struct buf *out)
{
	size_t begin = record__begin(out, RECORD_STAT_CONFIG, 0);
	u64 values[NR_STAT_CONFIG_TAGS] = {
		[STAT_CONFIG_INTERVAL] = config->interval_ms,
		[STAT_CONFIG_SCALE] = config->scales,
		[STAT_CONFIG_CACHE_LEVEL] = config->aggregation.cache_level ?: MAX_CACHE_LEVEL + 1,
	};

	while (recorded_aggr_modes[values[STAT_CONFIG_AGGR_MODE]] != config->aggregation.mode)
		values[STAT_CONFIG_AGGR_MODE]++;

	buf__u64(out, NR_STAT_CONFIG_TAGS);
	for (u64 tag = 0; tag < NR_STAT_CONFIG_TAGS; tag++) {
		buf__u64(out, tag);
		buf__u64(out, values[tag]);
	}
	record__end(out, begin);
}

int writer__start_counts(struct writer *writer, const struct counts *counts,
			 const struct stat_config *config)
{
	struct buf *out = &writer->records;
	struct series widest = {};
	size_t begin;
	int err = 0;

	for (struct series series = {}; !err && series__next(&series, counts);) {
		err = add_event(writer, &series);
		if (series.nr > widest.nr || (series.first->tid && !widest.first->tid))
			widest = series;
	}
	if (err || !widest.nr)
		return err   ?:
			       pr_fail(-EINVAL,
				       "these events do not count on those CPUs; change -C");

	/* The feature says all by being there, but our writer leaves out a section that is empty. */
	buf__u64(&writer->env->sections[FEATURE_STAT], 0);
	err = writer__start(writer);

	for (struct series series = {}; series__next(&series, counts);) {
		add_unit(&series, out);
		if (series.nr < widest.nr && series.first->cpu != ANY_CPU)
			add_own_cpus(&series, out);
	}
	err = err ?: add_threads(&widest, out);

	begin = record__begin(out, RECORD_CPU_MAP, 0);
	add_cpus(counts->all.items, counts->all.nr, out);
	record__end(out, begin);

	add_config(config, out);
	return err ?: writer__flush(writer);
}

static void add_reading(const struct series *series, size_t index, u64 time, struct buf *out)
{
	const struct count *count = &series->first[index];
	struct counter_reading total = count->sum;
	size_t begin = record__begin(out, RECORD_STAT, 0);

	/* An event that was enabled and never ran is what readers call "not counted". */
	if (count->source == SOURCE_NONE || count->was_disabled)
		total = (struct counter_reading){ .enabled = time };

	buf__u64(out, series->id);
	buf__u32(out, count->cpu);
	buf__u32(out, count->tid ? index : 0);
	buf__add(out, &total, sizeof(total));
	record__end(out, begin);
}

int writer__add_round(struct writer *writer, const struct counts *totals, u64 time, bool is_final)
{
	struct buf *out = &writer->records;
	size_t begin;

	for (struct series series = {}; series__next(&series, totals);) {
		for (size_t i = 0; series.first->source != SOURCE_UNSUPPORTED && i < series.nr; i++)
			add_reading(&series, i, time, out);
	}

	begin = record__begin(out, RECORD_STAT_ROUND, 0);
	buf__u64(out, is_final);
	buf__u64(out, time);
	record__end(out, begin);
	return writer__flush(writer);
}
