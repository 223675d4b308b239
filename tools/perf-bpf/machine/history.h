/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The values that something has had over time, newest first, with a look-up by time in O(log n).
 * Entries never change, so two histories can share their older part.
 */
#ifndef PERF_BPF_MACHINE_HISTORY_H
#define PERF_BPF_MACHINE_HISTORY_H

#include "base/arena.h"

struct span {
	u64 from;
	u64 until; /* not included */
};

#define ALL_TIME ((struct span){ 0, U64_MAX })

static inline bool span__has(struct span span, u64 time)
{
	return time >= span.from && time < span.until;
}

static inline void span__narrow(struct span *span, struct span other)
{
	span->from = max(span->from, other.from);
	span->until = min(span->until, other.until);
}

struct history {
	const void *value;
	u64 since;
	const struct history *older;
	const struct history *much_older; /* skips ahead, to make look-ups logarithmic */
	u32 depth;
};

/* NULL is the empty history. @since must not be before the last one. */
int history__push(const struct history **history, struct arena *arena, const void *value,
		  u64 since);

/* NULL before the first value. Narrows @valid to the span in which the answer holds. */
const void *history__at(const struct history *history, u64 time, struct span *valid);

#endif
