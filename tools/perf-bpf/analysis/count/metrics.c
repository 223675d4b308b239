// SPDX-License-Identifier: GPL-2.0-only
/*
 * The derived figure that stat prints beside a count: a ratio to another count of the same CPUs,
 * thread, cgroup or program, or else a rate.
 */
#include "analysis/count/stats.h"

/* On a hybrid machine, the upper half of a generic event's config is the kind of core. */
#define EVENT_MASK 0xffffffffULL

#define HW(name) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name
#define CACHE(name, result)         \
	.type = PERF_TYPE_HW_CACHE, \
	.config = PERF_COUNT_HW_CACHE_##name | PERF_COUNT_HW_CACHE_RESULT_##result << 16

struct event_id {
	u32 type;
	u64 config;
};

struct ratio {
	struct event_id of, to;
	const char *unit;
	bool is_percent;
};

/* The rows that were counted in one place. */
struct place_rows {
	struct count_row **rows;
	size_t nr;
	double elapsed, clock, runs; /* 0 if there is no such count */
};

static const struct ratio ratios[] = {
	{ { HW(INSTRUCTIONS) }, { HW(CPU_CYCLES) }, "insn per cycle" },
	{ { HW(BRANCH_MISSES) }, { HW(BRANCH_INSTRUCTIONS) }, "of all branches", true },
	{ { HW(CACHE_MISSES) }, { HW(CACHE_REFERENCES) }, "of all cache refs", true },
	{ { HW(STALLED_CYCLES_FRONTEND) }, { HW(CPU_CYCLES) }, "frontend cycles idle", true },
	{ { HW(STALLED_CYCLES_BACKEND) }, { HW(CPU_CYCLES) }, "backend cycles idle", true },
	{ { CACHE(L1D, MISS) }, { CACHE(L1D, ACCESS) }, "of all L1-dcache accesses", true },
	{ { CACHE(L1I, MISS) }, { CACHE(L1I, ACCESS) }, "of all L1-icache accesses", true },
	{ { CACHE(LL, MISS) }, { CACHE(LL, ACCESS) }, "of all LL-cache accesses", true },
	{ { CACHE(DTLB, MISS) }, { CACHE(DTLB, ACCESS) }, "of all dTLB cache accesses", true },
	{ { CACHE(ITLB, MISS) }, { CACHE(ITLB, ACCESS) }, "of all iTLB cache accesses", true },
};

static bool is_event(const struct perf_event_attr *attr, struct event_id id)
{
	return attr && attr->type == id.type && (attr->config & EVENT_MASK) == id.config;
}

const char *attr__ratio_unit(const struct perf_event_attr *attr)
{
	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		if (is_event(attr, ratio->of))
			return ratio->unit;
	}
	return is_event(attr, (struct event_id){ HW(CPU_CYCLES) }) ? "GHz" : NULL;
}

static bool is_clock(const struct count *count)
{
	return count->kind == COUNT_RUN_TIME || (count->attr && attr__is_clock(count->attr));
}

static bool is_runs(const struct count *count)
{
	return count->kind == COUNT_RUNS;
}

int count__compare_places(const struct count *a, const struct count *b)
{
	int order = compare(a->cpu, b->cpu) ?: compare(a->tid, b->tid);

	order = order ?: compare(a->prog_id, b->prog_id) ?: strcmp(a->group, b->group);
	return order ?: strcmp(a->cgroup ?: "", b->cgroup ?: "");
}

static int compare_rows(const void *left, const void *right)
{
	const struct count_row *a = *(struct count_row *const *)left;
	const struct count_row *b = *(struct count_row *const *)right;

	return count__compare_places(a->count, b->count) ?: compare(a, b);
}

/*
 * A ratio needs both events to count the same privilege levels: not instructions:u over cycles:k.
 */
static bool has_same_scope(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
	       a->exclude_hv == b->exclude_hv && a->exclude_host == b->exclude_host &&
	       a->exclude_idle == b->exclude_idle &&
	       (a->config & ~EVENT_MASK) == (b->config & ~EVENT_MASK);
}

/* These return 0 if there is no such count. */
static double find_kind(const struct place_rows *place, bool (*is_wanted)(const struct count *))
{
	for (struct count_row **row = place->rows; row < place->rows + place->nr; row++) {
		if (is_wanted((*row)->count) && (*row)->value.mean > 0)
			return (*row)->value.mean;
	}
	return 0;
}

static double find_event(const struct place_rows *place, const struct count *like,
			 struct event_id id)
{
	for (struct count_row **row = place->rows; row < place->rows + place->nr; row++) {
		if (is_event((*row)->count->attr, id) &&
		    has_same_scope((*row)->count->attr, like->attr))
			return (*row)->value.mean;
	}
	return 0;
}

static struct metric rate(double value, double nsec)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct metric metric = { .decimals = 3 };
	size_t unit = 0;

	if (nsec <= 0)
		return (struct metric){};
	metric.value = metric.per_second = value * NSEC_PER_SEC / nsec;
	for (; metric.value > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		metric.value /= 1000;
	metric.unit = units[unit];
	return metric;
}

static struct metric prog_metric(const struct place_rows *place, const struct count_row *row)
{
	if (is_runs(row->count))
		return rate(row->value.mean, place->elapsed);
	if (place->runs <= 0)
		return (struct metric){};
	return (struct metric){ row->value.mean / place->runs,
				is_clock(row->count) ? "ns/run" : "/run", 3 };
}

static struct metric metric_of(const struct place_rows *place, const struct count_row *row)
{
	const struct count *count = row->count;
	double value = row->value.mean, base;

	if (!count_row__is_counted(row))
		return (struct metric){};
	if (count->prog_id)
		return prog_metric(place, row);
	if (is_clock(count) && place->elapsed > 0)
		return (struct metric){ value / place->elapsed, "CPUs utilized", 3 };
	if (*count->unit.name)
		return (struct metric){};

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		base = is_event(count->attr, ratio->of) ? find_event(place, count, ratio->to) : 0;
		if (base > 0)
			return (struct metric){ value / base * (ratio->is_percent ? 100 : 1),
						ratio->unit, 2, ratio->is_percent };
	}

	if (place->clock > 0 && is_event(count->attr, (struct event_id){ HW(CPU_CYCLES) }))
		return (struct metric){ value / place->clock, "GHz", 3 };
	return rate(value, place->clock);
}

static void derive_in(struct place_rows *place)
{
	place->clock = find_kind(place, is_clock);
	place->runs = find_kind(place, is_runs);
	for (size_t i = 0; i < place->nr; i++)
		place->rows[i]->metric = metric_of(place, place->rows[i]);
}

int count_stats__derive_metrics(struct count_stats *stats)
{
	ARRAY(struct count_row *) sorted __autofree_array = {};

	array__for_each(row, &stats->rows) {
		if (array__push(&sorted, row))
			return -ENOMEM;
	}
	array__sort(&sorted, compare_rows);

	for (size_t first = 0, end = 1; first < sorted.nr; end++) {
		if (end < sorted.nr &&
		    !count__compare_places(sorted.items[first]->count, sorted.items[end]->count))
			continue;
		derive_in(&(struct place_rows){ sorted.items + first, end - first,
						stats->elapsed.mean });
		first = end;
	}
	return 0;
}
