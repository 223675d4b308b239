/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An annotator's native functions: those of executables, libraries, the kernel and its modules.
 * Unless they say otherwise, these return 0 or -ENOMEM.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_NATIVES_H
#define PERF_BPF_ANALYSIS_ANNOTATE_NATIVES_H

#include "analysis/annotate/annotator.h"

/* Fills in @natives, and lets annotator__function() give them too. Later calls do nothing. */
int annotator__list_natives(struct annotator *annotator);

/* Sets @function to the native one that covers @at, sampled or not, or to NULL. */
int annotator__native_at(struct annotator *annotator, struct code_addr at,
			 const struct function **function);

/* The place of an address in the kernel or a module. Its dso is NULL if it is in neither. */
struct code_addr annotator__kernel_place(const struct annotator *annotator, u64 addr);

/* Sets @function to the one that the loader would link @name with in @caller, or to NULL. */
int annotator__resolve(struct annotator *annotator, const struct function *caller, const char *name,
		       const struct function **function);

/* @code has no bytes if they are not to be had. */
int annotator__read_code(struct annotator *annotator, const struct function *function,
			 struct function_code *code);

/* Why a native function has no code, and the fix. Not escaped. */
void function__explain_no_code(const struct function *function, struct buf *out);

/* One frame of a function in one stack. */
struct hit {
	const struct stack *stack;
	const struct frame *frame;
	const struct frame *callee; /* what ran on top of it; NULL if the sample is in @frame */
	bool is_interrupted; /* an interrupt came between it and the sample */
	u32 next; /* private */
};

/* With @stack set and the rest zeroed, steps to each frame in turn, from the sample outwards. */
bool hit__next(struct hit *hit, const struct profile *profile);

#endif
