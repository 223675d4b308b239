// SPDX-License-Identifier: GPL-2.0-only
/* --format json and csv, in which every row has every key, and numbers are numbers. */
#include <math.h>

#include "output/stat/stat.h"

static const struct column columns[] = {
	{ .key = "time" },	 { .key = "cpu" },	   { .key = "cgroup" },
	{ .key = "prog_id" },	 { .key = "prog" },	   { .key = "event" },
	{ .key = "value" },	 { .key = "unit" },	   { .key = "source" },
	{ .key = "enabled_ns" }, { .key = "running_ns" },  { .key = "error_percent" },
	{ .key = "metric" },	 { .key = "metric_unit" }, { .key = "cpu_group" },
	{ .key = "cpus" },	 { .key = "tid" },	   { .key = "comm" },
};

static const char *const sources[] = {
	[SOURCE_UNSUPPORTED] = "unsupported",
	[SOURCE_NONE] = "none",
	[SOURCE_OWN] = "own",
	[SOURCE_SHARED] = "shared",
	[SOURCE_RUN_STATS] = "run-stats",
};

static void add_number_if(struct table *table, bool is_known, double value, int decimals)
{
	if (is_known)
		table__double(table, value, decimals);
	else
		table__unknown(table);
}

static void add_row(struct table *table, const struct stat_view *view,
		    const struct count_stats *stats, const struct count_row *row)
{
	const struct metric *metric = &row->metric;
	const struct count *count = row->count;
	bool is_rate = metric->per_second > 0;

	add_number_if(table, stat_view__has_time(view), (double)view->time / NSEC_PER_SEC, 9);
	add_number_if(table, count->cpu != ANY_CPU, count->cpu, 0);
	table__string(table, count->cgroup);
	add_number_if(table, count->prog_id, count->prog_id, 0);
	table__string(table, count->prog_name);
	table__string(table, count->name);
	add_number_if(table, count_row__is_counted(row), count_row__value(row),
		      count_row__decimals(row) ? 6 : 0);
	table__string(table, *count->unit.name ? count->unit.name : NULL);
	table__string(table, sources[count->source]);
	table__u64(table, row->enabled / stats->elapsed.nr);
	table__u64(table, row->running / stats->elapsed.nr);
	add_number_if(table, row->value.nr > 1, spread__percent(&row->value), 2);
	add_number_if(table, metric->unit, is_rate ? metric->per_second : metric->value, 6);
	table__string(table, is_rate ? "/sec" : metric->unit);
	table__string(table, *count->group ? count->group : NULL);
	add_number_if(table, *count->group, count->nr_cpus, 0);
	add_number_if(table, count->tid, count->tid, 0);
	table__string(table, count->tid ? count->comm : NULL);
}

static double seconds(const struct spread *nsec)
{
	return nsec->nr ? nsec->mean / NSEC_PER_SEC : NAN;
}

static void print_json(const struct table *table, const struct count_stats *stats, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__u64(&json, "repeats", stats->elapsed.nr);
	json__double(&json, "elapsed_seconds", seconds(&stats->elapsed), 9);
	json__double(&json, "user_seconds", seconds(&stats->user), 6);
	json__double(&json, "system_seconds", seconds(&stats->system), 6);
	table__json(table, &json, "counts");
	json__end_object(&json);
}

static void print_csv(const struct table *table, bool with_heading, struct buf *out)
{
	struct buf text __autobuf = {};

	table__print(table, FORMAT_CSV, NULL, &text);
	if (text.err)
		buf__fail(out, text.err);
	else
		buf__puts(out,
			  with_heading ? buf__string(&text) : strchr(buf__string(&text), '\n') + 1);
}

void stat_view__print_table(const struct stat_view *view, const struct count_stats *stats,
			    struct buf *out)
{
	struct table table __autotable = TABLE(columns);

	array__for_each(row, &stats->rows) {
		if (stat_view__shows(view, row))
			add_row(&table, view, stats, row);
	}

	if (view->style == STAT_JSON)
		print_json(&table, stats, out);
	else
		print_csv(&table, !view->nr_printed, out);
}
