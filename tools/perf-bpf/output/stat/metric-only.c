// SPDX-License-Identifier: GPL-2.0-only
/*
 * --metric-only: a line for each place, such as a CPU, with a column for each ratio. The events alone
 * decide the columns, so that these are the same in every interval.
 */
#include "output/stat/stat.h"

#define COLUMN_WIDTH 20

typedef ARRAY(const struct count_row *) row_list;

static bool is_same_column(const struct count *a, const struct count *b)
{
	return streq(a->name, b->name);
}

static int add_column(row_list *columns, const struct count_row *row)
{
	array__for_each(column, columns) {
		if (is_same_column((*column)->count, row->count))
			return 0;
	}
	return array__push(columns, row);
}

/* As in perf, "of all branches" says of what. */
static const char *title_of(const struct count *count, struct buf *title)
{
	const char *unit = attr__ratio_unit(count->attr);

	title->len = 0;
	if (starts_with(unit, "of all"))
		buf__textf(title, "%s ", count->name);
	buf__puts(title, unit);
	return buf__string(title);
}

static int width_of(const char *title)
{
	return max(strlen(title), (size_t)COLUMN_WIDTH);
}

/* What comes before the figures on @count's line, in text or with -x. */
static void print_lead(const struct stat_view *view, const struct count *count, struct buf *out)
{
	const char *sep = view->separator;

	if (stat_view__has_time(view))
		buf__printf(out, "%*llu.%09llu%s", sep ? 0 : 6, view->time / NSEC_PER_SEC,
			    view->time % NSEC_PER_SEC, sep ?: " ");
	else if (sep && view->is_summary && !view->no_summary_field)
		buf__printf(out, "summary%s", sep);

	if (sep)
		stat_view__print_place_fields(view, count, out);
	else
		count__print_place(count, view->mode, out);
	if (view->has_cgroups) {
		buf__textf(out, "%-*s", sep ? 0 : COLUMN_WIDTH, count->cgroup ?: "");
		buf__puts(out, sep ?: " ");
	}
}

static void print_lead_titles(const struct stat_view *view, const struct count *first,
			      struct buf *out)
{
	const char *sep = view->separator;
	size_t start = out->len;

	if (!sep) {
		print_lead(view, first, out);
		if (!out->err && out->len > start)
			memset(out->data + start, ' ', out->len - start);
		return;
	}

	if (view->has_intervals)
		buf__printf(out, "time%s", sep);
	if (view->mode != AGGR_GLOBAL)
		buf__printf(out, "%s%s",
			    view->mode == AGGR_THREAD ? "comm-pid" : aggr_mode__name(view->mode),
			    sep);
	if (aggr_mode__groups_cpus(view->mode))
		buf__printf(out, "cpus%s", sep);
	if (view->has_cgroups)
		buf__printf(out, "cgroup%s", sep);
}

static void print_titles(const struct stat_view *view, const row_list *columns, struct buf *title,
			 struct buf *out)
{
	print_lead_titles(view, columns->items[0]->count, out);
	array__for_each(column, columns)
		buf__printf(out, "%*s%s", view->separator ? 0 : COLUMN_WIDTH,
			    title_of((*column)->count, title), view->separator ?: " ");
	buf__putc(out, '\n');
}

/* NULL if the rows of @line have no figure for @column. */
static const struct metric *find_metric(const row_list *line, const struct count_row *column)
{
	array__for_each(row, line) {
		if (is_same_column((*row)->count, column->count) && (*row)->metric.unit &&
		    streq((*row)->metric.unit, attr__ratio_unit(column->count->attr)))
			return &(*row)->metric;
	}
	return NULL;
}

static void print_line(const struct stat_view *view, const row_list *columns, const row_list *line,
		       struct buf *title, struct buf *out)
{
	print_lead(view, line->items[0]->count, out);
	array__for_each(column, columns) {
		const struct metric *metric = find_metric(line, *column);
		int width = view->separator ? 0 : width_of(title_of((*column)->count, title));

		if (!metric)
			buf__fill(out, ' ', width);
		else if (metric->is_percent && width)
			buf__printf(out, "%*.*f%%", width - 1, metric->decimals, metric->value);
		else
			buf__printf(out, "%*.*f", width, metric->decimals, metric->value);
		buf__puts(out, view->separator ?: " ");
	}
	buf__putc(out, '\n');
}

static void print_json_line(const struct stat_view *view, const row_list *columns,
			    const row_list *line, struct buf *title, struct buf *out)
{
	const struct count *count = line->items[0]->count;
	struct json json = json__for(out);

	stat_view__begin_json_line(view, count, &json);
	if (view->has_cgroups)
		json__string(&json, "cgroup", count->cgroup ?: "");
	array__for_each(column, columns) {
		const struct metric *metric = find_metric(line, *column);

		if (metric)
			json__quoted(&json, title_of((*column)->count, title), metric->value,
				     metric->decimals);
	}
	json__end_object(&json);
}

static int compare_rows(const void *left, const void *right)
{
	const struct count_row *a = *(const struct count_row *const *)left;
	const struct count_row *b = *(const struct count_row *const *)right;

	return count__compare_places(a->count, b->count) ?: compare(a, b);
}

void stat_view__print_ratios(const struct stat_view *view, const struct count_stats *stats,
			     bool with_titles, struct buf *out)
{
	row_list columns __autofree_array = {}, rows __autofree_array = {};
	struct buf title __autobuf = {};

	array__for_each(row, &stats->rows) {
		if (attr__ratio_unit(row->count->attr) &&
		    (add_column(&columns, row) ||
		     (stat_view__shows(view, row) && array__push(&rows, row))))
			buf__fail(out, -ENOMEM);
	}
	if (!columns.nr)
		return;
	if (with_titles)
		print_titles(view, &columns, &title, out);

	/* The rows of a group of CPUs are together already, and in the order of the numbers. */
	if (!aggr_mode__groups_cpus(view->mode))
		array__sort(&rows, compare_rows);

	for (size_t first = 0, end = 1; first < rows.nr; end++) {
		row_list line = { .items = rows.items + first, .nr = end - first };

		if (end < rows.nr &&
		    !count__compare_places(rows.items[first]->count, rows.items[end]->count))
			continue;
		if (view->style == STAT_JSON_LINES)
			print_json_line(view, &columns, &line, &title, out);
		else
			print_line(view, &columns, &line, &title, out);
		first = end;
	}
	if (title.err)
		buf__fail(out, title.err);
}
