/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows of a report, with one table for each event or group of events. Call hists__init() on
 * loaded profiles, and read the sorted rows of each table. The name is perf's, for "histograms".
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_HISTS_H
#define PERF_BPF_ANALYSIS_REPORT_HISTS_H

#include "analysis/report/path.h"

struct call_node;

struct row {
	const struct tuple *tuples[NR_SCOPES];
	struct row *next; /* of its group of paths */
	u32 hist; /* its index */
	u32 location; /* one of those that it stands for */
	u32 max_depth; /* of its call graph */
	u32 stamp; /* of the last path that counted for it */
	u32 job; /* while its call graph is being built */
	u32 levels_below; /* in a hierarchy; if there are any, the row is the sum of others */
	u64 *mode_periods; /* NR_MODES for each member, or NULL: see refine.h */
	const struct call_node *calls; /* see hists__build_calls() */

	struct row_cost {
		struct cost self;
		struct cost total; /* with its callees, if the layout has children */
	} costs[]; /* for each member */
};

struct member {
	const struct event *event;
	struct cost total;
};

struct hist {
	const char *group_name; /* NULL unless the recording made them a group */
	ARRAY(struct member) members;
	ARRAY(struct row *) rows; /* sorted */
};

enum grouping {
	GROUP_AS_RECORDED,
	GROUP_ALL,
	GROUP_NONE,
};

struct hists_opts {
	struct path_opts paths;
	enum grouping grouping;
	bool callers_first; /* in call graphs */
	u32 sorted_member; /* of a group: its figures come before the leader's in the order of rows */
};

/* It points into the profiles and at the layout, and must not be moved. */
struct hists {
	ARRAY(struct hist) all;
	struct hists_opts opts;
	struct workers *workers;

	struct path_set paths;
	ARRAY(struct event_slot) slots; /* of each event, once for all profiles */
	struct arena arena, worker_arenas[MAX_WORKERS];
};

/* Events of one name in several profiles are one. After a failure too, it needs hists__deinit(). */
int hists__init(struct hists *hists, const struct profiles *profiles,
		const struct hists_opts *opts);
void hists__deinit(struct hists *hists);

/*
 * Calls @fn for each pair of a path and a row that it counts for, if @wants that row. The last @depth
 * calls of the path, in call graph order, belong in the row's graph.
 *
 * It does so on all threads, but only one of them gets to see each row and each path.
 */
typedef int (*row_fn)(void *ctx, struct row *row, struct path *path, bool is_self, u32 depth);
int hists__visit_rows(struct hists *hists, bool (*wants)(const struct row *row), row_fn fn,
		      void *ctx);

static inline const struct key_value *row__value(const struct row *row, const struct field *field)
{
	return &row->tuples[field->key->scope]->values[field->slot];
}

/* For printing; row__value() is for comparing. */
static inline struct key_value row__shown_value(const struct row *row, const struct field *field)
{
	struct key_value value = *row__value(row, field);

	if (field->key->is_summed)
		value.number *= row->costs[0].self.samples;
	return value;
}

/* One of the frames that @row stands for. */
static inline const struct location *hists__location(const struct hists *hists,
						     const struct row *row)
{
	return &hists->paths.locations.all.items[row->location];
}

/* For the files of this folder. */
int hists__sort(const struct hists *hists, struct hist *hist);

/* Call it at the top of a loop over a table's rows. Sorted rows are scattered in memory. */
static inline void hist__prefetch(const struct hist *hist, struct row *const *at)
{
	size_t left = hist->rows.items + hist->rows.nr - at;

	if (left <= 16)
		return;
	prefetch(at[16]);
	prefetch(at[16]->costs + 1);
	prefetch(at[8]->tuples[SCOPE_FRAME]);
	prefetch(at[8]->tuples[SCOPE_FRAME]->values + 2);
}

/* The period or the count that a field other than a key shows. */
u64 row__measure(const struct row *row, size_t member, enum field_kind kind);

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static inline bool hist__has_samples(const struct hist *hist)
{
	array__for_each(member, &hist->members) {
		if (member->total.samples)
			return true;
	}
	return false;
}

/* What --percent-limit is compared with. */
static inline double hist__row_percent(const struct hist *hist, const struct row *row)
{
	return percent_of(row->costs[0].total.period, hist->members.items[0].total.period);
}

#endif
