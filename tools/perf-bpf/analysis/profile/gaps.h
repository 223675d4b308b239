/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The periods of a recording in which records were lost, so that a duration which spans one can be
 * left out.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_GAPS_H
#define PERF_BPF_ANALYSIS_PROFILE_GAPS_H

#include "base/array.h"
#include "machine/history.h"

/* In order, and apart from each other. When zeroed, it is empty. */
struct gaps {
	ARRAY(struct span) spans;
};

void gaps__deinit(struct gaps *gaps);

/*
 * A loss is reported when it ends, so gaps arrive in order of their ends. One that claims an
 * earlier end than the last is extended to that.
 */
int gaps__add(struct gaps *gaps, struct span gap);

bool gaps__search(const struct gaps *gaps, u64 from, u64 until);

/* Whether anything may be missing between two records that are there. */
static inline bool gaps__overlap(const struct gaps *gaps, u64 from, u64 until)
{
	return unlikely(gaps->spans.nr) && gaps__search(gaps, from, until);
}

#endif
