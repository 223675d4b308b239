/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One function's source lines and instructions, each with its samples. Get a function from
 * annotator.h, call annotation__init(), and read the arrays, or pass it to listing.h for rows to
 * print. Its text comes from the recording unescaped.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_ANNOTATION_H
#define PERF_BPF_ANALYSIS_ANNOTATE_ANNOTATION_H

#include "analysis/annotate/natives.h"
#include "analysis/bpf/cost-tree.h"

/* What ran on top of a line. */
struct annotated_call {
	struct callsite site; /* @callee is never NULL */
	struct cost cost;
	const struct stack *counted;
	struct cost_node *inside; /* a root, under which is where a helper spent its time */
	const struct annotated_insn *insn; /* one that makes the call, or NULL */
	const struct frame *callee; /* in one of its stacks; NULL for an inlined helper */
};

/*
 * The samples of a line or instruction. A stack can pass through it twice, so @counted is the last
 * stack that was added.
 */
struct heat_sum {
	struct heat heat;
	const struct stack *counted;
};

struct annotated_line {
	const char *file; /* with its folders */
	u32 line; /* 0 for code that the compiler gave no line */
	const char *text; /* as it was indented; "" if unknown */
	const struct source_file *source; /* NULL unless the file is at hand */
	struct heat_sum tally;
	struct cost own; /* with helpers but not subprograms, so that a program's lines add up */
	ARRAY(struct annotated_call) calls; /* the costliest first */
	struct cost_node stages; /* through which it was reached, if inlined calls are known */
};

struct annotated_insn {
	u32 offset; /* in the image; for bytecode, the index in the program */
	u32 size;
	const u8 *bytes;
	const char *text; /* with names for addresses */
	const char *operand; /* that name, or NULL */
	const char *map; /* that it uses, if @text does not say */
	u32 label; /* from 1 if a jump leads here */
	u32 subprog; /* the index of the one that it calls, or 0 */
	struct heat_sum tally; /* in bytecode, only calls have any */

	/* For a call, or a jump to another function. */
	bool is_call;
	const char *callee; /* the name of @target */
	struct code_reference target; /* empty if the code does not tell, or it is a subprogram */
	const struct frame *sampled_callee; /* in its costliest stack, or NULL */
	u64 sampled_period; /* of that stack */
};

/* A run of instructions from one line. A line may have many. */
struct annotated_block {
	struct annotated_line *line;
	u32 first_insn, end_insn;
	u32 first_bytecode, end_bytecode;
	const struct inlined_call *call; /* the innermost that it is in, or NULL */
	struct heat_sum tally;
};

typedef ARRAY(struct annotated_insn) insn_list;

/* Must not move once it is made, nor outlive its annotator. */
struct annotation {
	const struct function *function;
	const struct code_ops *ops;
	const struct func_code *code; /* for BPF; NULL if the recording lacks the program */
	const struct function_code *bytes; /* for a native function, or else NULL */
	struct native_function *native; /* private */
	const char *file; /* where it begins; "" if unknown */

	ARRAY(struct annotated_line) lines; /* by file, @file first, and by number, 0 last */
	struct annotated_line no_line; /* for all that has no line information */
	ARRAY(struct annotated_block) blocks; /* in the order of the code */
	insn_list insns, bytecode;

	const struct inlines *inlines; /* NULL unless they are known */
	struct cost_node stages; /* of this function alone */
	struct cost_trees trees;
	struct arena arena;
};

/* Returns 0 or -ENOMEM, and needs annotation__deinit() either way. */
int annotation__init(struct annotation *annotation, struct annotator *annotator,
		     const struct function *function);
void annotation__deinit(struct annotation *annotation);
#define __autoannotation __cleanup(annotation__deinit)

/* The line of a frame in this function, which may be @no_line. */
struct annotated_line *annotation__line_of(struct annotation *annotation,
					   const struct frame *frame);

/*
 * Sets @function to where @insn leads, or to NULL. Where the code does not tell, it takes what was
 * sampled there. Returns 0 or -ENOMEM.
 */
int annotation__follow(const struct annotation *annotation, struct annotator *annotator,
		       const struct annotated_insn *insn, const struct function **function);

#endif
