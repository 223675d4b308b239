/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERF_BPF_ANALYSIS_EVENT_CHOICE_H
#define PERF_BPF_ANALYSIS_EVENT_CHOICE_H

#include "analysis/profile.h"

/*
 * For views that show one event, since the counts of two do not add up. @name need not have the
 * event's modifiers. If it is NULL, this takes the first event that sampled BPF, or else anything,
 * and says so if there was a choice. It fails, and says why, if there is no such event.
 */
int profile__choose_event(const struct profile *profile, const char *name, u32 *index);

#endif
