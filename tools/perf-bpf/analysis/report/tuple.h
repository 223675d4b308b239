/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One copy of each combination of key values, so that equal combinations are equal pointers.
 *
 * That takes two steps. Any number of threads describe and hash values, each into its own drafts.
 * One at a time, they then look those up in the set.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_TUPLE_H
#define PERF_BPF_ANALYSIS_REPORT_TUPLE_H

#include "analysis/report/layout.h"

struct tuple {
	u32 id; /* dense, in the order that they were added */
	u32 nr;
	struct key_value values[];
};

/* When zeroed, it is empty. */
struct tuple_drafts {
	size_t width; /* each draft has so many values */
	ARRAY(struct key_value) values;
	ARRAY(u64) hashes;
	struct hash_slot texts[256]; /* recent ones, with their hashes */
};

void tuple_drafts__deinit(struct tuple_drafts *drafts);

static inline void tuple_drafts__clear(struct tuple_drafts *drafts)
{
	drafts->values.nr = drafts->hashes.nr = 0;
}

/* The strings are not copied, and must never change. Returns 0 or -ENOMEM. */
int tuple_drafts__add(struct tuple_drafts *drafts, const struct key_value *values, size_t nr);

/* Adds what @keys say of @subject. */
int tuple_drafts__describe(struct tuple_drafts *drafts, const struct field_list *keys,
			   const struct key_subject *subject);

/* When zeroed, it is empty. Its tuples all have the same number of values. */
struct tuple_set {
	struct hash_index index;
	struct arena arena;
	u32 nr;
};

void tuple_set__deinit(struct tuple_set *set);

/* The tuple for a draft. It is quickest to take them in order. NULL when out of memory. */
const struct tuple *tuple_set__intern(struct tuple_set *set, const struct tuple_drafts *drafts,
				      size_t index);

#endif
