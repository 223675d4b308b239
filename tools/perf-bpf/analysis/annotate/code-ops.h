/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where an annotation gets its code from. annotation.c charges samples to lines and instructions, and
 * knows nothing of the kind of code that they are. Each kind has one table of these operations.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_CODE_OPS_H
#define PERF_BPF_ANALYSIS_ANNOTATE_CODE_OPS_H

#include "analysis/annotate/annotation.h"

/* In the order that they are called. Those that can fail return 0 or -ENOMEM. */
struct code_ops {
	/* Adds the function's lines to @lines, its first line first. They may repeat. */
	int (*list_lines)(struct annotation *annotation, struct annotator *annotator);

	/* Sets @file to the source of @first and the other lines of its file, or to NULL. */
	int (*find_source)(const struct annotation *annotation, struct annotator *annotator,
			   const struct annotated_line *first, const struct source_file **file);

	/* Fills in @insns in order of offset, @blocks, and @bytecode if there is any. */
	int (*list_insns)(struct annotation *annotation, struct annotator *annotator);

	/* The line of the instruction at @offset, as annotation__find_line() gives it. */
	struct annotated_line *(*line_at)(struct annotation *annotation, u64 offset);

	/* Calls annotation__charge() for each of the function's frames in @stack. */
	int (*charge_stack)(struct annotation *annotation, struct annotator *annotator,
			    const struct stack *stack);

	/* Called when all samples have been charged. May be NULL. */
	void (*finish)(struct annotation *annotation);

	/* Frees what the others made, even if they failed. May be NULL. */
	void (*release)(struct annotation *annotation);
};

extern const struct code_ops bpf_code_ops, native_code_ops;

/* These are for use after list_insns(). */

/* The instruction that covers @offset, or NULL. */
struct annotated_insn *annotation__insn_at(const struct annotation *annotation, u64 offset);

/* Counts @hit for the instruction at @offset and for its line, which it returns. */
struct annotated_line *annotation__charge(struct annotation *annotation, const struct hit *hit,
					  u64 offset);

/* Counts @hit for what @line called at @offset. Returns NULL when out of memory. */
struct annotated_call *annotation__charge_call(struct annotation *annotation,
					       struct annotated_line *line, struct callsite site,
					       const struct hit *hit, u64 offset);

/* The offset of the instruction that @frame stands for, if it was not interrupted. */
static inline u64 frame__site_offset(const struct frame *frame)
{
	return frame->place.offset - (frame->kind == FRAME_RETURN && frame->place.offset);
}

/* With retpolines, a call through a pointer is a call of such a function. */
static inline bool is_indirect_thunk(const char *name)
{
	return starts_with(name, "__x86_indirect_") || starts_with(name, "__s390_indirect_");
}

/* For use after list_lines(). It gives @no_line for a line that was not listed. */
struct annotated_line *annotation__find_line(struct annotation *annotation, const char *file,
					     u32 line);

/* bpf-insns.c, for bpf-code.c: fills in @insns, @bytecode and @blocks, but not the blocks' lines. */
int annotation__describe_bpf(struct annotation *annotation, struct annotator *annotator);

#endif
