/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table as a tree, with a level for each sort key. The rows that agree in the keys down to a level
 * get a row above them that has their sum. Its keys of lower levels mean nothing.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_HIERARCHY_H
#define PERF_BPF_ANALYSIS_REPORT_HIERARCHY_H

#include "analysis/report/hists.h"

/* The keys that are shown, from the top. A key's level is its index in @first. */
struct hierarchy {
	struct field_list keys;
	u32 first[MAX_FIELDS + 1]; /* in @keys, and then their end */
	u32 nr_levels;
};

void hierarchy__init(struct hierarchy *hierarchy, const struct layout *layout);

/* Puts the sums among the rows of each table, each before what it is the sum of. */
int hierarchy__add_sums(const struct hierarchy *hierarchy, struct hists *hists);

static inline u32 hierarchy__level(const struct hierarchy *hierarchy, const struct row *row)
{
	return hierarchy->nr_levels - 1 - row->levels_below;
}

/* Whether the key @field means anything in @row. */
bool hierarchy__row_has(const struct hierarchy *hierarchy, const struct row *row,
			const struct field *field);

/* "Command / Shared Object / Symbol". */
void hierarchy__print_title(const struct hierarchy *hierarchy, struct buf *out);

#endif
