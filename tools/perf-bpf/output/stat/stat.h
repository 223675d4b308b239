/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts, in the three forms that perf stat has and as our own JSON and CSV. */
#ifndef PERF_BPF_OUTPUT_STAT_STAT_H
#define PERF_BPF_OUTPUT_STAT_STAT_H

#include "analysis/count/stats.h"
#include "output/common/table.h"

enum stat_style {
	STAT_TEXT,
	STAT_SEPARATED, /* -x */
	STAT_JSON_LINES, /* -j */
	STAT_JSON,
	STAT_CSV,
};

struct stat_view {
	enum stat_style style;
	const char *separator;
	const char *target; /* "'sleep 1'" */
	bool groups_digits; /* as the locale does, in text */

	/* Which columns there are. */
	enum aggr_mode mode;
	bool has_intervals, has_cgroups, has_noise;

	bool hides_zeros;
	bool only_ratios; /* --metric-only */
	bool lists_runs; /* --table */
	bool clears_screen;
	bool is_summary; /* of the intervals that were printed before */
	bool no_summary_field;

	u64 time; /* since the start, at the end of an interval */
	u64 nr_printed;
};

void stat_view__print(struct stat_view *view, const struct count_stats *stats, struct buf *out);

/* What the styles share. NULL if @row has a value. */
const char *count_row__absence(const struct count_row *row);

/* "core" */
const char *aggr_mode__name(enum aggr_mode mode);

bool stat_view__shows(const struct stat_view *view, const struct count_row *row);

static inline bool stat_view__has_time(const struct stat_view *view)
{
	return view->has_intervals && !view->is_summary;
}

static inline double count_row__value(const struct count_row *row)
{
	return row->value.mean * row->count->unit.scale;
}

static inline int count_row__decimals(const struct count_row *row)
{
	return row->count->unit.scale < 1 ? 2 : 0;
}

void stat_view__print_place_fields(const struct stat_view *view, const struct count *count,
				   struct buf *out);
void stat_view__begin_json_line(const struct stat_view *view, const struct count *count,
				struct json *json);
void json__quoted(struct json *json, const char *key, double value, int decimals);

/* metric-only.c */
void stat_view__print_ratios(const struct stat_view *view, const struct count_stats *stats,
			     bool with_titles, struct buf *out);

/* text.c */
void count__print_place(const struct count *count, enum aggr_mode mode, struct buf *out);
void stat_view__print_text(const struct stat_view *view, const struct count_stats *stats,
			   struct buf *out);

/* table.c */
void stat_view__print_table(const struct stat_view *view, const struct count_stats *stats,
			    struct buf *out);

#endif
