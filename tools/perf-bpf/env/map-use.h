/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How full a map was over a stretch of time, and what went wrong in it. The recorder states one for
 * the time between two readings, but only if anything changed. A reader merges them into one.
 */
#ifndef PERF_BPF_ENV_MAP_USE_H
#define PERF_BPF_ENV_MAP_USE_H

#include "base/types.h"

/* They are saved in recordings. A figure whose flag is clear is unknown. */
#define MAP_HAS_COUNT BIT(0) /* of what is used */
#define MAP_HAS_FAILURES BIT(1)
#define MAP_HAS_EVICTIONS BIT(2)
#define MAP_HAS_LOCK_TIME BIT(3)
#define MAP_EVICTIONS_ARE_ESTIMATED BIT(4)
#define MAP_IS_GONE BIT(5) /* it was freed after @until */

struct map_counts {
	u64 failures; /* updates that it refused, or records for which a ring buffer had no room */
	u64 evictions;
	u64 lock_nsec; /* that CPUs spent waiting for its locks */
};

/* Times are of CLOCK_MONOTONIC. When zeroed, nothing is known. */
struct map_use {
	u64 from, until;
	u64 used_before, used,
		peak; /* entries, or a ring buffer's bytes; the first two at @from and @until */
	u64 peak_at; /* when @peak was first reached */
	u64 error; /* the standard error of @used, or 0 if that is exact */
	u64 unread_since; /* when a ring buffer was first seen with data that is still there; or 0 */
	u64 unread_nsec; /* the longest such time that is over */
	struct map_counts counts;
	u32 nr_changes,
		nr_peaks; /* readings at which @used had changed, and those at which it was at a new peak */
	u32 flags;
};

/* Extends @use by @more, which may be from before or after it. */
void map_use__merge(struct map_use *use, const struct map_use *more);

/* What still holds of @use at @time, as a stretch of no length. */
struct map_use map_use__at(const struct map_use *use, u64 time);

/* Whether nothing has happened in it. */
bool map_use__is_still(const struct map_use *use);

#endif
