/* SPDX-License-Identifier: GPL-2.0-only */
/* A row's call graph. Only what will be shown is ever built. */
#ifndef PERF_BPF_ANALYSIS_REPORT_CALLS_H
#define PERF_BPF_ANALYSIS_REPORT_CALLS_H

#include "analysis/report/hists.h"

/* A run of calls that all its samples went through. A row's root has none. */
struct call_node {
	struct cost total;
	struct cost self; /* of the chains that end here */
	const struct tuple **calls; /* for call__print() */
	u32 nr_calls;
	u32 nr_children;
	struct call_node *children; /* costliest first */
};

struct call_threshold {
	double percent;
	bool is_relative; /* to a node's siblings, rather than to the event's total */
};

/*
 * Sets @calls in each of @rows, which are all of one table and in which a group's leader alone
 * counts. It stays NULL where the graph would be empty. @hists must have been told to name calls.
 */
int hists__build_calls(struct hists *hists, struct row *const *rows, size_t nr_rows,
		       struct call_threshold threshold);

#endif
