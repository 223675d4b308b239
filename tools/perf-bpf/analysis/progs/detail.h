/* SPDX-License-Identifier: GPL-2.0-only */
/* One program opened up: its functions, helpers, maps and lines, each costliest first. */
#ifndef PERF_BPF_ANALYSIS_PROGS_DETAIL_H
#define PERF_BPF_ANALYSIS_PROGS_DETAIL_H

#include "analysis/progs/lines.h"

struct prog_part {
	const char *name;
	u32 number; /* a function's index, or a map's id */
	struct cost self, total; /* a helper's self is what it cost without its callees */
	const struct map_facts *map; /* if that is what it is, and the recording describes it */
	const struct frame *frame; /* of the program, in the costliest stack; NULL if unsampled */

	/* For use while it is made. */
	const struct stack *last_stack;
	u64 most;
};

typedef ARRAY(struct prog_part) prog_parts;

/* It must not outlive its table. */
struct prog_detail {
	const struct prog_row *row;
	prog_parts funcs, maps; /* all that it has, sampled or not */
	prog_parts helpers;
	struct prog_lines lines; /* as for the hottest line, so their totals add up to the row's */
	struct arena arena;
};

/* @row must not be a group. It needs prog_detail__deinit() even after a failure. */
int prog_detail__init(struct prog_detail *detail, struct prog_table *table, struct prog_row *row);
void prog_detail__deinit(struct prog_detail *detail);

#endif
