/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel walks out of a BPF function by its frame pointer. Until the prologue has set that, the
 * chain misses the caller or ends. The leaf is still right.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_PROLOGUE_H
#define PERF_BPF_ANALYSIS_BPF_PROLOGUE_H

#include "analysis/profile/profile.h"

/* Needs a profile that is BY_CHAIN. */
bool stack__is_cut_in_prologue(const struct stack *stack, const struct profile *profile);

/* In samples. */
u64 profile__count_cut_chains(const struct profile *profile);

#endif
