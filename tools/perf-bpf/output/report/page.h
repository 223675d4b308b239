/* SPDX-License-Identifier: GPL-2.0-only */
/* One table of report's text, for the files that print it. */
#ifndef PERF_BPF_OUTPUT_REPORT_PAGE_H
#define PERF_BPF_OUTPUT_REPORT_PAGE_H

#include "output/report/report.h"

struct page {
	const struct hists *hists;
	const struct layout *layout;
	const struct hist *hist;
	const struct report_style *style;
	struct buf *out;
	struct field_list shown;
	size_t widths[MAX_FIELDS];
};

/* Prints column @index of @row, with what comes before it. @cell is scratch space. */
void page__print_cell(const struct page *page, const struct row *row, size_t index,
		      struct buf *cell);

/* For a page whose style has a hierarchy. @at points into its table's rows. */
void page__print_hierarchy_titles(const struct page *page);
void page__print_hierarchy_row(const struct page *page, struct row *const *at, struct buf *cell);

#endif
