/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's columns and the order of its rows, as --sort and --fields ask for them. */
#ifndef PERF_BPF_ANALYSIS_REPORT_LAYOUT_H
#define PERF_BPF_ANALYSIS_REPORT_LAYOUT_H

#include "analysis/report/sort.h"

#define MAX_FIELDS 32

/* A column holds either a figure, which is summed over the row's samples, or a sort key. */
enum field_kind {
	FIELD_CHILDREN,
	FIELD_OVERHEAD,
	FIELD_CHILDREN_SAMPLES,
	FIELD_SAMPLES,
	FIELD_PERIOD,
	FIELD_KEY,
};

#define NR_MEASURES FIELD_KEY

/* A column of figures. The text, the browser, JSON, CSV and --sort all work from this. */
struct measure {
	const char *name; /* for --sort and --fields; NULL if only JSON and CSV have the column */
	const char *title;
	const char *key; /* in JSON and CSV */
	bool includes_callees;
	bool counts_samples; /* rather than summing their periods */
	bool is_percent; /* of the event's total */
};

extern const struct measure measures[NR_MEASURES];

struct field {
	enum field_kind kind;
	const struct sort_key *key;
	u32 slot; /* among the keys of its scope */
};

struct field_list {
	struct field items[MAX_FIELDS];
	size_t nr;
};

/* A list that starts with '+' adds to the default. */
struct layout_opts {
	const char *sort;
	const char *fields;
	const char *default_sort;
	bool children;
	bool shows_samples;
	bool shows_period;
};

struct layout {
	struct field_list shown;
	struct field_list order;
	struct field_list keys[NR_SCOPES];
	unsigned int details; /* that the keys need */
	bool children; /* callers get rows too */
	bool is_by_symbol; /* --sort starts with it, so a graph need not repeat it */
	bool has_chosen_fields;
};

/* Says so if a key is unknown. */
int layout__init(struct layout *layout, const struct layout_opts *opts);

/* Stops showing a key that a filter has left with one value, unless it is the only one. */
bool layout__elide(struct layout *layout, const char *name);

/* Figures that include callees exist only with --children. */
static inline bool layout__can_show(const struct layout *layout, enum field_kind measure)
{
	return layout->children || !measures[measure].includes_callees;
}

#endif
