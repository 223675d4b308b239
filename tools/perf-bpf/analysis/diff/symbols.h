/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf's comparison: the rows of each recording's report, side by side. The first recording is the
 * baseline. Builds differ in their addresses, so symbols match by name, and all of an object's code
 * that has no name is one row.
 */
#ifndef PERF_BPF_ANALYSIS_DIFF_SYMBOLS_H
#define PERF_BPF_ANALYSIS_DIFF_SYMBOLS_H

#include "analysis/report/hists.h"

enum diff_method {
	METHOD_DELTA_ABS, /* as METHOD_DELTA, but sorted by its size */
	METHOD_DELTA, /* the difference of the percentages */
	METHOD_RATIO, /* of the periods */
	METHOD_WDIFF, /* the difference of the periods, each times a weight */
};

struct symbol_diff_opts {
	const char *event; /* NULL for all of the baseline's */
	enum diff_method method;
	s64 baseline_weight, weight;
	u32 order; /* the recording whose change sorts the rows; 0 sorts by the baseline */
	bool baseline_only; /* only rows that the baseline and another recording both have */
	bool is_relative; /* percentages are of what the filters let through */
};

struct symbol_row {
	const struct tuple *keys; /* in the order of symbol_diff.keys */
	struct cost costs[]; /* in each recording; it has no samples where the row is missing */
};

struct symbol_table {
	const struct event *event; /* the baseline's */
	u64 *totals; /* of the periods in each recording */
	ARRAY(struct symbol_row *) rows; /* sorted */
};

/* It points into the profiles. */
struct symbol_diff {
	struct symbol_diff_opts opts;
	const struct profiles *profiles;
	struct field_list keys;
	ARRAY(struct symbol_table) tables;

	struct hists *reports; /* of each profile */
	struct tuple_set tuples;
	struct tuple_drafts drafts;
	struct arena arena;
};

/* @paths must outlive it. After a failure too, it needs symbol_diff__deinit(). */
int symbol_diff__init(struct symbol_diff *diff, const struct profiles *profiles,
		      const struct path_opts *paths, const struct symbol_diff_opts *opts);
void symbol_diff__deinit(struct symbol_diff *diff);

static inline size_t symbol_diff__nr_files(const struct symbol_diff *diff)
{
	return diff->profiles->all.nr;
}

static inline bool symbol_row__is_in(const struct symbol_row *row, size_t file)
{
	return row->costs[file].samples;
}

static inline double symbol_row__percent(const struct symbol_row *row,
					 const struct symbol_table *table, size_t file)
{
	return percent_of(row->costs[file].period, table->totals[file]);
}

/* From the baseline to @file, by the method. Its type holds any difference of two periods exactly. */
long double symbol_diff__change(const struct symbol_diff *diff, const struct symbol_table *table,
				const struct symbol_row *row, size_t file);

/* A ratio or a weighted difference needs the row to be in the baseline. */
static inline bool symbol_diff__can_compute(const struct symbol_diff *diff,
					    const struct symbol_row *row)
{
	return diff->opts.method <= METHOD_DELTA || symbol_row__is_in(row, 0);
}

#endif
