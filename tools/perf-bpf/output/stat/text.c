// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <math.h>
#include <stdio.h>

#include "output/stat/stat.h"

#define VALUE_WIDTH 18
#define NAME_WIDTH 32
#define TID_WIDTH 7
#define CGROUP_WIDTH 16
#define METRIC_UNIT_WIDTH 26
#define LONGEST_BAR 200
#define INTERVALS_PER_HEADING 25

static const int group_widths[] = {
	[AGGR_CORE] = 18, [AGGR_CACHE] = 22, [AGGR_CLUSTER] = 20,
	[AGGR_DIE] = 12,  [AGGR_SOCKET] = 6, [AGGR_NODE] = 6,
};

static void print_columns(enum aggr_mode mode, struct buf *out)
{
	buf__puts(out, "#           time ");
	if (mode == AGGR_THREAD)
		buf__printf(out, "%*s-%-*s ", COMM_SIZE, "comm", TID_WIDTH, "pid");
	else if (mode == AGGR_CPU)
		buf__puts(out, "cpu    ");
	else if (mode != AGGR_GLOBAL)
		buf__printf(out, "%-*s cpus ", group_widths[mode], aggr_mode__name(mode));
	buf__printf(out, "%*s unit events\n", VALUE_WIDTH, "counts");
}

void count__print_place(const struct count *count, enum aggr_mode mode, struct buf *out)
{
	if (aggr_mode__groups_cpus(mode))
		buf__printf(out, "%-*s %4u ", group_widths[mode], count->group, count->nr_cpus);
	else if (count->tid)
		buf__textf(out, "%*s-%-*u ", COMM_SIZE, count->comm, TID_WIDTH, count->tid);
	else if (count->cpu != ANY_CPU)
		buf__printf(out, "CPU%-4u", count->cpu);
	else if (mode == AGGR_THREAD)
		buf__printf(out, "%*s %*s ", COMM_SIZE, "all", TID_WIDTH, "");
	else if (mode == AGGR_CPU)
		buf__puts(out, "all    ");
}

static bool is_heading_due(const struct stat_view *view)
{
	return !stat_view__has_time(view) || view->clears_screen ||
	       view->nr_printed % INTERVALS_PER_HEADING == 0;
}

static void print_heading(const struct stat_view *view, const struct count_stats *stats,
			  struct buf *out)
{
	if (stat_view__has_time(view)) {
		if (is_heading_due(view) && !view->only_ratios)
			print_columns(view->mode, out);
		return;
	}

	buf__puts(out, "\n Performance counter stats for ");
	buf__text(out, view->target);
	if (view->has_noise)
		buf__printf(out, " (%llu runs)", stats->elapsed.nr);
	buf__puts(out, ":\n\n");
}

static void print_metric(const struct metric *metric, struct buf *out)
{
	if (!metric->unit)
		buf__fill(out, ' ', strlen(" # 12345678 ") + METRIC_UNIT_WIDTH);
	else if (metric->is_percent)
		buf__printf(out, " # %7.2f%% %-*s", metric->value, METRIC_UNIT_WIDTH, metric->unit);
	else
		buf__printf(out, " # %*.*f%*s%-*s", 5 + metric->decimals, metric->decimals,
			    metric->value, 4 - metric->decimals, "", METRIC_UNIT_WIDTH,
			    metric->unit);
}

static void end_line(struct buf *out)
{
	while (out->len && out->data[out->len - 1] == ' ')
		out->len--;
	buf__putc(out, '\n');
}

static void print_row(const struct stat_view *view, const struct count_row *row, int unit_width,
		      struct buf *out)
{
	const char *absence = count_row__absence(row);
	const struct count *count = row->count;

	if (stat_view__has_time(view))
		buf__printf(out, "%6llu.%09llu ", view->time / NSEC_PER_SEC,
			    view->time % NSEC_PER_SEC);
	count__print_place(count, view->mode, out);

	if (absence)
		buf__printf(out, "%*s", VALUE_WIDTH, absence);
	else
		buf__printf(out, "%'*.*f", VALUE_WIDTH, count_row__decimals(row),
			    count_row__value(row));
	buf__textf(out, " %-*s %-*s", unit_width, count->unit.name, NAME_WIDTH, count->name);

	if (view->has_cgroups)
		buf__textf(out, " %-*s", CGROUP_WIDTH, count->cgroup ?: "");
	if (count->prog_id)
		buf__textf(out, " %6u %-*s", count->prog_id, CGROUP_WIDTH, count->prog_name);
	print_metric(&row->metric, out);

	if (spread__percent(&row->value) > 0)
		buf__printf(out, "  ( +-%6.2f%% )", spread__percent(&row->value));
	if (row->running < row->enabled)
		buf__printf(out, "  (%.2f%%)", count_row__running_percent(row));
	end_line(out);
}

/* A run's bar has a mark for each 5% by which it is off the mean. */
static void print_runs(const struct count_stats *stats, int places, struct buf *out)
{
	double mean = stats->elapsed.mean / NSEC_PER_SEC;
	int indent = VALUE_WIDTH - snprintf(NULL, 0, "%.*f", places, mean);

	buf__printf(out, "%*s# Table of individual measurements:\n", indent, "");
	array__for_each(nsec, &stats->run_times) {
		double run = (double)*nsec / NSEC_PER_SEC;

		buf__printf(out, "%18.*f (%+.*f) ", places, run, places, run - mean);
		buf__fill(out, '#', 1 + (s64)fmin(fabs(run - mean) / run * 20, LONGEST_BAR));
		buf__putc(out, '\n');
	}
	buf__printf(out, "\n%*s# Final result:\n", indent, "");
}

static void print_times(const struct stat_view *view, const struct count_stats *stats,
			struct buf *out)
{
	double elapsed = stats->elapsed.mean / NSEC_PER_SEC;
	double error = spread__error(&stats->elapsed) / NSEC_PER_SEC;

	if (stats->rows.nr)
		buf__putc(out, '\n');

	if (view->has_noise) {
		/*
		 * Prints the error with three significant digits, and the mean with as many
		 * decimals.
		 */
		int places = error > 0 ? (int)fmin(fmax(ceil(-log10(error)), 0) + 2, 9) : 9;

		if (view->lists_runs)
			print_runs(stats, places, out);
		buf__printf(out, "%18.*f +- %.*f seconds time elapsed  ( +-%6.2f%% )\n\n", places,
			    elapsed, places, error, spread__percent(&stats->elapsed));
		return;
	}

	buf__printf(out, "%18.9f seconds time elapsed\n\n", elapsed);
	if (stats->user.nr)
		buf__printf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n\n",
			    stats->user.mean / NSEC_PER_SEC, stats->system.mean / NSEC_PER_SEC);
}

void stat_view__print_text(const struct stat_view *view, const struct count_stats *stats,
			   struct buf *out)
{
	locale_t users = view->groups_digits ? newlocale(LC_NUMERIC_MASK, "", NULL) : NULL;
	locale_t ours = uselocale(users);
	size_t unit_width = strlen("msec");

	array__for_each(row, &stats->rows)
		unit_width = max(unit_width, strlen(row->count->unit.name));

	print_heading(view, stats, out);
	if (view->only_ratios) {
		stat_view__print_ratios(view, stats, is_heading_due(view), out);
	} else {
		array__for_each(row, &stats->rows) {
			if (stat_view__shows(view, row))
				print_row(view, row, unit_width, out);
		}
	}
	if (!stat_view__has_time(view))
		print_times(view, stats, out);

	uselocale(ours);
	if (users)
		freelocale(users);
}
