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

	/* Sets @file to the source that the lines call @path, or to NULL. */
	int (*find_source)(const struct annotation *annotation, struct annotator *annotator,
			   const char *path, const struct source_file **file);

	/* Fills in @insns in order of offset, @blocks, and @bytecode if there is any. */
	int (*list_insns)(struct annotation *annotation, struct annotator *annotator);

	/* The line of the instruction at @offset, as annotation__find_line() gives it. */
	struct annotated_line *(*line_at)(struct annotation *annotation, u64 offset);

	/* Called when all samples have been charged. May be NULL. */
	void (*finish)(struct annotation *annotation);
};

extern const struct code_ops bpf_code_ops;

/* For use after list_lines(). It gives @no_line for a line that was not listed. */
struct annotated_line *annotation__find_line(struct annotation *annotation, const char *file,
					     u32 line);

/* bpf-insns.c, for bpf-code.c: fills in @insns, @bytecode and @blocks, but not the blocks' lines. */
int annotation__describe_bpf(struct annotation *annotation, struct callsites *sites);

#endif
