/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Breaks one row of a prog_table down by function, helper, map and source line, for progs -v and
 * the browser. Call prog_detail__init(), and read the lists, which have the costliest first.
 */
#ifndef PERF_BPF_ANALYSIS_PROGS_DETAIL_H
#define PERF_BPF_ANALYSIS_PROGS_DETAIL_H

#include "analysis/progs/lines.h"

/* A function, a helper or a map. */
struct prog_part {
	const char *name;
	u32 number; /* a function's index, or a map's id */
	struct cost self, total; /* a helper's self is what it cost without its callees */
	struct map_health health; /* only of a map */
	const struct frame *frame; /* of the program, in the costliest stack; NULL if unsampled */

	/* Private. */
	const struct stack *last_stack; /* so that a stack counts once towards @total */
	u64 max_period; /* of the stack that @frame is from */
};

typedef ARRAY(struct prog_part) prog_parts;

/* A process that pays for the slow path of system calls. */
struct slowed_process {
	const char *name, *cgroup; /* NULL if unknown */
	struct cost cost;
};

/* It must not outlive its table. */
struct prog_detail {
	const struct prog_row *row;
	prog_parts funcs, maps; /* all that it has, sampled or not */
	prog_parts helpers;
	struct prog_lines lines; /* with helpers but not subprograms, so they add up to the row */
	ARRAY(struct slowed_process *) slowed;
	stage_sums inlined; /* each of its stages once; the tree is in @row */
	bool lacks_object; /* it has lines and samples, but no object was found for its stages */

	struct cost_trees trees; /* under @lines */
	struct arena arena;
};

/* @row must not be a group. Returns 0 or -ENOMEM, and needs prog_detail__deinit() either way. */
int prog_detail__init(struct prog_detail *detail, struct prog_table *table, struct prog_row *row);
void prog_detail__deinit(struct prog_detail *detail);

/* One line on what would be cheaper, if the hook is most of the bill. Otherwise NULL. */
const char *prog_row__advice(const struct prog_row *row);

#endif
