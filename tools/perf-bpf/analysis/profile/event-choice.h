/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chooses one event of a profile, for commands that add samples up. Samples of different events
 * cannot be added.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_EVENT_CHOICE_H
#define PERF_BPF_ANALYSIS_PROFILE_EVENT_CHOICE_H

#include "analysis/profile/profile.h"

struct event_choice {
	struct profile *profile;
	const struct event *event;
	bool joins_cores; /* see event__is_of_other_cores() */
	struct cost whole; /* with what the filters left out */
};

/*
 * @name need not have the event's modifiers. If it is NULL, this takes the first event that sampled
 * BPF, or else anything, and says so if there was a choice. Says why if it fails.
 */
int event_choice__init(struct event_choice *choice, struct profile *profile, const char *name);

/* The recording's file name without its folders, for output that may be sent to other people. */
const char *event_choice__input(const struct event_choice *choice);

/* Whether events of two recordings count the same thing. */
bool event__is_like(const struct event *a, const struct event *b);

/*
 * Whether the two are the same event on different kinds of core, as a hybrid machine has for
 * cycles.
 */
static inline bool event__is_of_other_cores(const struct event *a, const struct event *b)
{
	return event__is_cycles(a) && event__is_cycles(b) && a->attr.config != b->attr.config;
}

static inline bool event_choice__has(const struct event_choice *choice, u32 index)
{
	const struct event *event = profile__event(choice->profile, index);

	return event == choice->event ||
	       (choice->joins_cores && event__is_of_other_cores(event, choice->event));
}

#endif
