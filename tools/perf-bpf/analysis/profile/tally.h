/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pass that reduces a recording to its distinct stacks.
 *
 * Threads hash each sample of their slice into a 64-bit fingerprint, side by side, and then take
 * turns to count the fingerprints. So the tables need no locks, come out the same for any number of
 * threads, and can be prefetched. That matters because a cache miss there costs more than all else
 * that a sample takes.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_TALLY_H
#define PERF_BPF_ANALYSIS_PROFILE_TALLY_H

#include "analysis/profile/profile.h"

/* Fills in the stacks, frames and times of @profile, whose recording is open. */
int profile__tally(struct profile *profile, const struct profile_opts *opts, unsigned int details);

#endif
