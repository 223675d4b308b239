/* SPDX-License-Identifier: GPL-2.0-only */
/* Has objdump spell a function's instructions, for another syntax or those that capstone lacks. */
#ifndef PERF_BPF_OUTPUT_ANNOTATE_OBJDUMP_H
#define PERF_BPF_OUTPUT_ANNOTATE_OBJDUMP_H

#include "analysis/annotate/annotation.h"

/* When zeroed, objdump is not used. */
struct objdump_opts {
	const char *program; /* looked for in PATH; NULL for "objdump" */
	const char *style; /* for its -M */
};

static inline bool objdump_opts__are_set(const struct objdump_opts *opts)
{
	return opts->program || opts->style;
}

/*
 * Replaces the text of @annotation's instructions. objdump gets only their bytes, so the names that we
 * know are added as comments. Says why if it fails.
 */
int annotation__respell(struct annotation *annotation, const struct perf_env *env,
			const struct objdump_opts *opts);

#endif
