/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds samples whose call chain is incomplete because they hit a BPF function's prologue. The
 * kernel unwinds BPF code by its frame pointer, so until the prologue has set that, the chain skips
 * the caller or ends early. The sampled address is still right. report uses this to explain why
 * such samples have no caller.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_PROLOGUE_H
#define PERF_BPF_ANALYSIS_BPF_PROLOGUE_H

#include "analysis/profile/profile.h"

/* @profile must have been loaded with BY_CHAIN. */
bool stack__is_cut_in_prologue(const struct stack *stack, const struct profile *profile);

/* Adds the samples in such stacks to @count. Returns 0 or -ENOMEM. */
int profile__count_cut_chains(const struct profile *profile, u64 *count);

#endif
