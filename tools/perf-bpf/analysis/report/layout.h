/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's columns and the order of its rows, as --sort and --fields ask for them. */
#ifndef PERF_BPF_ANALYSIS_REPORT_LAYOUT_H
#define PERF_BPF_ANALYSIS_REPORT_LAYOUT_H

#include "analysis/report/trace-keys.h"

#define MAX_FIELDS 128 /* more than there are figures and keys */

/* A column holds either a figure, which is summed over the row's samples, or a sort key. */
enum field_kind {
	FIELD_CHILDREN,
	FIELD_OVERHEAD,
	FIELD_KERNEL, /* the parts of the overhead, by the mode that the CPU was in */
	FIELD_USER,
	FIELD_GUEST_KERNEL,
	FIELD_GUEST_USER,
	FIELD_CHILDREN_SAMPLES,
	FIELD_SAMPLES,
	FIELD_PERIOD,
	FIELD_KEY,
};

#define NR_MEASURES FIELD_KEY
#define NR_MODES (FIELD_GUEST_USER - FIELD_KERNEL + 1)

/* A column of figures. The text, the browser, JSON, CSV and --sort all work from this. */
struct measure {
	const char *name; /* for --sort and --fields; NULL if only JSON and CSV have the column */
	const char *title;
	const char *key; /* in JSON and CSV */
	bool includes_callees;
	bool counts_samples; /* rather than summing their periods */
	bool is_percent; /* of the event's total */
	u8 cpumode; /* if it is the part of one mode */
};

extern const struct measure measures[NR_MEASURES];

struct field {
	enum field_kind kind;
	const struct sort_key *key;
	u32 slot; /* among the keys of its scope */
	u32 level; /* of a key in a hierarchy; those in braces share one */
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
	const char *
		trace_fields; /* the keys that "trace_fields" stands for; NULL until that is known */
	bool children;
	bool shows_samples;
	bool shows_period;
	bool shows_modes;
	bool adds_parent;
	struct key_opts keys;
};

/* Must not move once it is made. */
struct layout {
	struct field_list shown;
	struct field_list order;
	struct field_list keys[NR_SCOPES];
	unsigned int details; /* that the keys need */
	bool children; /* callers get rows too */
	bool is_by_symbol; /* --sort starts with it, so a graph need not repeat it */
	bool has_chosen_fields;
	bool has_modes; /* one of the figures is that of a mode */

	const char *trace_fields;
	struct key_opts key_opts;
	struct trace_keys trace_keys;
};

/* A key that is unknown is taken for the field of a tracepoint, until layout__check(). */
int layout__init(struct layout *layout, const struct layout_opts *opts);

/* Says so if a key is unknown. */
int layout__check(const struct layout *layout, const struct profiles *profiles);

/* NULL unless the rows have that key. */
const struct field *layout__key(const struct layout *layout, const char *name);

/* Stops showing a key that a filter has left with one value, unless it is the only one. */
bool layout__elide(struct layout *layout, const char *name);

/* Figures that include callees exist only with --children, and those of modes only on request. */
static inline bool layout__can_show(const struct layout *layout, enum field_kind measure)
{
	if (measures[measure].cpumode)
		return layout->has_modes;
	return layout->children || !measures[measure].includes_callees;
}

#endif
