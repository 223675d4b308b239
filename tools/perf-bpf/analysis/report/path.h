/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The step between a profile and a report's rows. Stacks of the same locations are merged into a
 * path. There are far fewer of those to sum and to build graphs from.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_PATH_H
#define PERF_BPF_ANALYSIS_REPORT_PATH_H

#include "analysis/report/location.h"

/* Where an event is counted: in which table, and as which member of its group of events. */
struct event_slot {
	u32 hist;
	u32 member;
};

struct path {
	struct cost cost;
	u32 group; /* its id */
	u32 member;
	u32 leaf;
	u32 depth;
	u32 named_depth; /* for calls.c: so many of its calls have names */
	u32 locations[]; /* the chain, innermost first */
};

/* The paths of one table with the same keys of SCOPE_STACK. No other path counts for their rows. */
struct path_group {
	const struct tuple *thread; /* those keys */
	u32 hist;
	u32 older; /* the id plus one of a group with the same keys in another table, or 0 */
	u32 first_path, nr_paths;
	struct row *rows; /* a list, for hists.c */
};

/* It points into the profiles that were added. */
struct path_set {
	struct location_set locations;
	ARRAY(struct path_group) groups; /* by id */
	ARRAY(struct path *) paths; /* once it is finished, group by group */

	struct tuple_set threads;
	struct strpool strings;
	struct arena arena;
	ARRAY(u32) newest_groups; /* by the id of a thread, as path_group.older */
	struct hash_index path_index;
	u32 nr_locations_seen;
};

/* It keeps the pointer to @opts. */
void path_set__init(struct path_set *set, const struct path_opts *opts, struct workers *workers);
void path_set__deinit(struct path_set *set);

/* @slots has one for each event of @profile. */
int path_set__add(struct path_set *set, struct profile *profile, const struct event_slot *slots);

/* Ends all adding. Returns 0 or -ENOMEM. */
int path_set__finish(struct path_set *set);

#endif
