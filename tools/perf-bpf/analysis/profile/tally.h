/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pass that reduces a recording to its stacks.
 *
 * Threads boil their slices down to a fingerprint for each sample, and then take turns to count
 * those. So the tables need no locks, are the same for any number of threads, and can be fetched
 * from memory ahead of need. A miss there costs more than all else that a sample takes.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_TALLY_H
#define PERF_BPF_ANALYSIS_PROFILE_TALLY_H

#include "analysis/profile/profile.h"

/* Fills in the stacks, frames and times of @profile, whose recording is open. */
int profile__tally(struct profile *profile, const struct profile_opts *opts, unsigned int details);

#endif
