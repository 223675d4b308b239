// SPDX-License-Identifier: GPL-2.0-only
/*
 * The derived figure that stat prints beside a count: a ratio to another count of the same CPU,
 * cgroup or program, or else a rate.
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

static bool is_event(const struct count *count, struct event_id id)
{
	return count->attr && count->attr->type == id.type &&
	       (count->attr->config & EVENT_MASK) == id.config;
}

static bool is_clock(const struct count *count)
{
	return count->kind == COUNT_RUN_TIME || (count->attr && attr__is_clock(count->attr));
}

static bool is_runs(const struct count *count)
{
	return count->kind == COUNT_RUNS;
}

static bool in_same_place(const struct count *a, const struct count *b)
{
	return a->cpu == b->cpu && a->prog_id == b->prog_id &&
	       streq(a->cgroup ?: "", b->cgroup ?: "");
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
static double find_beside(const struct count_stats *stats, const struct count *count,
			  bool (*is_wanted)(const struct count *))
{
	array__for_each(row, &stats->rows) {
		if (is_wanted(row->count) && row->value.mean > 0 &&
		    in_same_place(row->count, count))
			return row->value.mean;
	}
	return 0;
}

static double find_event_beside(const struct count_stats *stats, const struct count *count,
				struct event_id id)
{
	array__for_each(row, &stats->rows) {
		if (is_event(row->count, id) && in_same_place(row->count, count) &&
		    has_same_scope(row->count->attr, count->attr))
			return row->value.mean;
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

static struct metric prog_metric(const struct count_stats *stats, const struct count_row *row)
{
	double runs = find_beside(stats, row->count, is_runs);

	if (is_runs(row->count))
		return rate(row->value.mean, stats->elapsed.mean);
	if (runs <= 0)
		return (struct metric){};
	return (struct metric){ row->value.mean / runs, is_clock(row->count) ? "ns/run" : "/run",
				3 };
}

static struct metric metric_of(const struct count_stats *stats, const struct count_row *row)
{
	const struct count *count = row->count;
	double value = row->value.mean, base;

	if (count->prog_id)
		return prog_metric(stats, row);
	if (is_clock(count) && stats->elapsed.mean > 0)
		return (struct metric){ value / stats->elapsed.mean, "CPUs utilized", 3 };
	if (*count->unit.name)
		return (struct metric){};

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		base = is_event(count, ratio->of) ? find_event_beside(stats, count, ratio->to) : 0;
		if (base > 0)
			return (struct metric){ value / base * (ratio->is_percent ? 100 : 1),
						ratio->unit, 2, ratio->is_percent };
	}

	base = find_beside(stats, count, is_clock);
	if (base > 0 && is_event(count, (struct event_id){ HW(CPU_CYCLES) }))
		return (struct metric){ value / base, "GHz", 3 };
	return rate(value, base);
}

void count_stats__derive_metrics(struct count_stats *stats)
{
	array__for_each(row, &stats->rows)
		row->metric = count_row__is_counted(row) ? metric_of(stats, row) :
							   (struct metric){};
}
