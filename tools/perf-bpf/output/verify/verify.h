/* SPDX-License-Identifier: GPL-2.0-only */
/* The verifier's work on the programs of one object, or of two, as text, JSON and CSV. */
#ifndef PERF_BPF_OUTPUT_VERIFY_VERIFY_H
#define PERF_BPF_OUTPUT_VERIFY_VERIFY_H

#include "analysis/progs/progs.h"
#include "env/verification.h"
#include "output/annotate/annotate.h"

struct verify_report {
	const struct verification *new;
	const struct verification *old; /* NULL unless two are compared */

	/* Of @new's recording. */
	struct prog_table *table;
	struct annotator *annotator;

	struct annotate_style style;
	bool is_verbose; /* every program's source is shown, and not only that of the refused */
};

/* The program of @verification that has @name, or NULL. @verification may be NULL. */
const struct verified_prog *verification__find(const struct verification *verification,
					       const char *name);

/* By what fraction the verifier's work has grown. NAN unless both were accepted. */
double verified_prog__growth(const struct verified_prog *old, const struct verified_prog *new);

/* Failures stick in @out. */
void verify_report__print(const struct verify_report *report, struct buf *out);

#endif
