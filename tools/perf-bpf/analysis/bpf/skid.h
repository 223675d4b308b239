/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * With a precise event, the hardware notes the sampled address, but the kernel takes the call chain
 * in an interrupt that comes later. What the CPU runs in between is the skid. These functions work
 * out from the chain what it would have been at the moment of the sample.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_SKID_H
#define PERF_BPF_ANALYSIS_BPF_SKID_H

#include "analysis/bpf/func-code.h"
#include "analysis/profile/profile.h"

/*
 * If the chain passes through the sampled function, the frames up to there are calls that it made
 * during the skid. Returns the index of the first frame beyond them, or 0 if it does not.
 */
u32 skid__skip_calls(const struct profile *profile, const struct stack *stack);

/*
 * For a skid that returned into @code and ran on to @offset: the call that it most likely returned
 * from, or NULL if none leads there. If @callee is not NULL, only a call of its function counts.
 */
const struct insn *skid__find_call(const struct func_code *code, u64 offset,
				   const struct frame *callee);

#endif
