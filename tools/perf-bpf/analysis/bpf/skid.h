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
 * During a skid, the sampled function may have called others, which then head the call chain. If
 * the chain has the sampled function, returns the index of its caller, and otherwise 0.
 */
u32 skid__skip_calls(const struct profile *profile, const struct stack *stack);

/*
 * During a skid, the sampled function may have returned to @code, which ran on to byte @offset.
 * Returns the call instruction that it most likely returned from, or NULL if none leads there. If
 * @callee is not NULL, only calls to its function count. The result points into @code.
 */
const struct insn *skid__find_call(const struct func_code *code, u64 offset,
				   const struct frame *callee);

#endif
