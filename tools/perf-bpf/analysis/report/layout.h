/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's columns and the order of its rows, as --sort and --fields ask for them. */
#ifndef PERF_BPF_ANALYSIS_REPORT_LAYOUT_H
#define PERF_BPF_ANALYSIS_REPORT_LAYOUT_H

#include "analysis/report/sort.h"

#define MAX_FIELDS 32

enum field_kind {
	FIELD_CHILDREN,
	FIELD_OVERHEAD,
	FIELD_SAMPLES,
	FIELD_PERIOD,
	FIELD_KEY,
};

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

#endif
