/* SPDX-License-Identifier: GPL-2.0-only */
/* report's tables and call graphs: in perf's text, or as JSON or CSV. */
#ifndef PERF_BPF_OUTPUT_REPORT_REPORT_H
#define PERF_BPF_OUTPUT_REPORT_REPORT_H

#include "analysis/report/calls.h"
#include "analysis/report/hierarchy.h"
#include "output/report/threads.h"

enum graph_style {
	GRAPH_ABSOLUTE,
	GRAPH_FRACTAL,
	GRAPH_FLAT,
	GRAPH_FOLDED,
	GRAPH_NONE,
};

enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT,
};

struct report_style {
	enum graph_style graph;
	enum graph_value value;
	double graph_threshold; /* in percent */
	u32 graph_limit; /* on branches, or chains; 0 for none */

	double percent_limit;
	const char *separator; /* in place of aligned columns */
	const char *time; /* as the user gave it */
	const char *weighted_by; /* the sort keys, if periods are the weights of accesses */
	bool is_quiet; /* rows only */
	bool is_relative; /* the totals are of the rows that filters have left */
	bool has_colour;
	u32 widths[MAX_FIELDS]; /* of the columns; 0 to fit what is in one */
	const struct hierarchy *hierarchy; /* NULL for a flat table */
	const struct thread_counts *thread_counts; /* for JSON to end with; may be NULL */

	const char *source_dir; /* for the browser; may be NULL */
	u64 nr_lost, nr_throttled, nr_cut; /* to be stated */
};

/* Adds the call graphs that @style will show. */
int report__build_graphs(struct hists *hists, const struct report_style *style);

void report__print_text(const struct hists *hists, const struct report_style *style,
			struct buf *out);
void report__print_json(const struct hists *hists, const struct report_style *style,
			struct buf *out);
void report__print_csv(const struct hists *hists, const struct report_style *style,
		       struct buf *out);

static inline bool report__shows_row(const struct report_style *style, const struct hist *hist,
				     const struct row *row)
{
	return hist__row_percent(hist, row) >= style->percent_limit;
}

const char *report__title(const struct layout *layout, const struct field *field);

/* For report-text.c. */
void report__print_graph(const struct hists *hists, const struct row *row,
			 const struct report_style *style, struct buf *out);

#endif
