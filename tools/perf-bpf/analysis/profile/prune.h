/* SPDX-License-Identifier: GPL-2.0-only */
/* The filters that take frames out of a profile's stacks. */
#ifndef PERF_BPF_ANALYSIS_PROFILE_PRUNE_H
#define PERF_BPF_ANALYSIS_PROFILE_PRUNE_H

#include "analysis/profile/profile.h"

/* For profile.c, once the frames have names. A stack that it drops is no part of the totals. */
int profile__prune(struct profile *profile, struct profile_opts *opts);

#endif
