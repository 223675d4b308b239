/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A report usually tells functions apart, not addresses. So frames with the same sort keys are
 * merged into a location. A frame with inlined calls has one for each level.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_LOCATION_H
#define PERF_BPF_ANALYSIS_REPORT_LOCATION_H

#include "analysis/report/tuple.h"

enum call_key {
	CALLS_BY_FUNCTION,
	CALLS_BY_ADDRESS,
	CALLS_BY_SRCLINE,
};

struct path_opts {
	const struct layout *layout;
	const struct filter *filter;
	bool names_calls;
	enum call_key call_key;
};

struct location {
	const struct tuple *place; /* its keys of SCOPE_FRAME */

	/* One of the frames that it stands for. */
	struct profile *profile;
	const struct frame *frame;
	const struct source_line *inlined;
	bool is_in_chain;

	bool gets_row; /* or else a filter is against it */
};

#define UNNAMED_CALL 0
#define WANTED_CALL U32_MAX

/* It points into the profiles that were added. */
struct location_set {
	ARRAY(struct location) all; /* by id, in the order of their frames */
	struct tuple_set places;

	/* The names that locations have in call graphs. Most never appear in one, and get none. */
	struct tuple_set call_set;
	ARRAY(const struct tuple *) calls; /* by id */
	_Atomic u32 *call_of; /* by location: the id plus one, or one of the two values above */

	const struct path_opts *opts;
	struct workers *workers;
	ARRAY(u32) first_of_place; /* one more than the id of each place's first location */
	struct describer *describers[MAX_WORKERS];
};

void location_set__init(struct location_set *set, const struct path_opts *opts,
			struct workers *workers);
void location_set__deinit(struct location_set *set);

struct frame_locations {
	u32 leaf; /* as the sampled address */
	u32 first; /* in a chain: an id if @nr is 1, and otherwise an index into frame_map.inlined */
	u32 nr;
};

/* The locations of a profile's frames, as far as its stacks use them. When zeroed, it is empty. */
struct frame_map {
	struct frame_locations *frames; /* by id */
	ARRAY(u32) inlined;
};

void frame_map__deinit(struct frame_map *map);

int location_set__add(struct location_set *set, struct profile *profile, struct frame_map *map);

/* Ends all adding. Returns 0 or -ENOMEM. */
int location_set__finish(struct location_set *set);

/* Any thread may ask for a location to be named. location_set__name_calls() then names all those. */
static inline void location_set__want_call(const struct location_set *set, u32 location)
{
	if (atomic_load_explicit(&set->call_of[location], memory_order_relaxed) == UNNAMED_CALL)
		atomic_store_explicit(&set->call_of[location], WANTED_CALL, memory_order_relaxed);
}

int location_set__name_calls(struct location_set *set);

/* For a location that has been named. */
static inline u32 location_set__call_id(const struct location_set *set, u32 location)
{
	return atomic_load_explicit(&set->call_of[location], memory_order_relaxed) - 1;
}

/* NULL if it has not been named. */
static inline const struct tuple *location_set__call(const struct location_set *set, u32 location)
{
	u32 id = location_set__call_id(set, location);

	return id < set->calls.nr ? set->calls.items[id] : NULL;
}

/* "main", "0x4005d0", "memcpy string.h:12 (inlined)". */
void call__print(const struct tuple *call, struct buf *out);

/* An order that is the same in every run. */
int call__compare(const struct tuple *a, const struct tuple *b);

#endif
