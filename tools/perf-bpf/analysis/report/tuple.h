/* SPDX-License-Identifier: GPL-2.0-only */
/* One copy of each combination of key values, so that equal combinations are equal pointers. */
#ifndef PERF_BPF_ANALYSIS_REPORT_TUPLE_H
#define PERF_BPF_ANALYSIS_REPORT_TUPLE_H

#include "analysis/report/layout.h"

struct tuple {
	u32 id; /* dense, but it differs from run to run */
	u32 nr;
	struct key_value values[];
};

/* When zeroed, it is empty. */
struct tuple_set {
	struct hash_index index;
	struct arena arena;
	struct hash_slot texts[256]; /* recent ones, with their hashes */
	u32 nr;
};

void tuple_set__deinit(struct tuple_set *set);

/* The strings are not copied, and must never change. NULL when out of memory. */
const struct tuple *tuple_set__intern(struct tuple_set *set, const struct key_value *values,
				      size_t nr);

/* The tuple of what @keys say of @subject. */
int tuple_set__describe(struct tuple_set *set, const struct field_list *keys,
			const struct key_subject *subject, const struct tuple **tuple);

/* Worth it only where describing @subject twice costs less than a cache miss. */
void tuple_set__prefetch(struct tuple_set *set, const struct field_list *keys,
			 const struct key_subject *subject);

#endif
