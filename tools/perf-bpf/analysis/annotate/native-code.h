/* SPDX-License-Identifier: GPL-2.0-only */
/* What native-code.c and native-insns.c share. Not for use elsewhere. */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_NATIVE_CODE_H
#define PERF_BPF_ANALYSIS_ANNOTATE_NATIVE_CODE_H

#include "analysis/annotate/code-ops.h"

struct insn_source {
	const char *file; /* NULL if it has no line */
	u32 line;
	u32 call; /* the number of the inlined call that it is in, or 0 */
};

struct native_function {
	struct function_code code;
	struct native_code decoded;
	struct insn_source *sources; /* one for each instruction */
	struct inlines *inlines;

	bool is_original; /* then @file is the status of the file that holds its code */
	struct stat file;
};

/* Fills in the annotation's @insns. Returns 0 or -ENOMEM. */
int annotation__describe_native(struct annotation *annotation, struct annotator *annotator);

#endif
