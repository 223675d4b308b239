/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The step between a profile and a report's rows. A report usually tells functions apart, not
 * addresses. So frames with the same sort keys are merged into a location, and stacks of the same
 * locations into a path. There are far fewer of those to sum and to build graphs from.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_PATH_H
#define PERF_BPF_ANALYSIS_REPORT_PATH_H

#include "analysis/report/tuple.h"

enum call_key {
	CALLS_BY_FUNCTION,
	CALLS_BY_ADDRESS,
	CALLS_BY_SRCLINE,
};

struct location {
	const struct tuple *place; /* its keys of SCOPE_FRAME */
	const struct tuple *call; /* its name in a call graph, once path_set__name_call() has run */
	struct row *last_row; /* for hists.c */

	/* One of the frames that it stands for. */
	struct profile *profile;
	const struct frame *frame;
	const struct source_line *inlined;
	bool is_in_chain;

	bool gets_row; /* or else a filter is against it */
};

struct path {
	struct cost cost;
	const struct tuple *thread; /* its keys of SCOPE_STACK */
	u32 event; /* as the caller numbers them */
	u32 leaf;
	u32 depth;
	u32 locations[]; /* the chain, innermost first */
};

struct path_opts {
	const struct layout *layout;
	const struct filter *filter;
	bool names_calls;
	enum call_key call_key;
};

/* When zeroed, it is empty. It points into the profiles that were added. */
struct path_set {
	ARRAY(struct path *) paths;
	ARRAY(struct location) locations;
	struct tuple_set tuples, calls;
	ARRAY(u32)
	first_locations; /* by the id of a place: one more than that of its first location */

	const struct key_opts *key_opts;
	struct strpool strings;
	struct arena arena;
	struct hash_index path_index;
};

void path_set__deinit(struct path_set *set);

/* @events gives the caller's number for each event of @profile. */
int path_set__add(struct path_set *set, struct profile *profile, const u32 *events,
		  const struct path_opts *opts);

/* Ends all adding. */
void path_set__finish(struct path_set *set);

/*
 * Names a location for use in a call graph. That is done on demand, since most never appear in one.
 */
int path_set__name_call(struct path_set *set, struct location *location, enum call_key key);

/* "main", "0x4005d0", "memcpy string.h:12 (inlined)". */
void call__print(const struct tuple *call, struct buf *out);

/* An order that is the same in every run. */
int call__compare(const struct tuple *a, const struct tuple *b);

#endif
