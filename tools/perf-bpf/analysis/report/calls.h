/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Builds the call graph under a row of a report. Only branches that will be shown are built, since
 * most would be too small.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_CALLS_H
#define PERF_BPF_ANALYSIS_REPORT_CALLS_H

#include "analysis/report/hists.h"

/* A chain of calls with no branch in it. The root of a row has no calls. */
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

/* The period below which a row of @hist gets no graph, and a branch is left out. */
u64 call_threshold__least(struct call_threshold threshold, const struct hist *hist);

/*
 * Builds the graph of each of @rows, which must be of one table, and sets its @calls: NULL if the
 * graph is empty. In a group of events, only the leader counts. @hists must have been made with
 * call names.
 */
int hists__build_calls(struct hists *hists, struct row *const *rows, size_t nr_rows,
		       struct call_threshold threshold);

#endif
