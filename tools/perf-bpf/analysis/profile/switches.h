/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --switch-on and --switch-off. A profile counts its samples in no order, so a first pass finds the
 * spans of time from each sample of the one event to the next of the other.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_SWITCHES_H
#define PERF_BPF_ANALYSIS_PROFILE_SWITCHES_H

#include "base/array.h"
#include "data/source.h"
#include "machine/history.h"

/* When zeroed, all time is on. */
struct switches {
	const char *on, *off; /* the names of events; either may be NULL */
	bool are_shown; /* the samples that switch are inside the spans */

	ARRAY(struct span) spans; /* in order */
};

static inline bool switches__are_set(const struct switches *switches)
{
	return switches->on || switches->off;
}

/* Fills in @spans, if any switch is set. Says why if it fails. */
int switches__find(struct switches *switches, struct source source);

bool switches__are_on(const struct switches *switches, u64 time);

#endif
