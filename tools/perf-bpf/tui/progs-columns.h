/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of the table of programs: which fit on the screen, how they look and how they sort. */
#ifndef PERF_BPF_TUI_PROGS_COLUMNS_H
#define PERF_BPF_TUI_PROGS_COLUMNS_H

#include "output/progs/progs.h"
#include "tui/live.h"
#include "tui/pen.h"

#define FIELD_HISTORY NR_PROG_FIELDS
#define NR_COLUMNS (NR_PROG_FIELDS + 1)

struct columns {
	const struct live *live; /* without it there is no history */
	int sort_field;
	int longest[NR_COLUMNS]; /* it never shrinks, so that the columns hold still */
	int widths[NR_COLUMNS]; /* 0 for one that there is no room for */
	int gap;
};

void columns__measure(struct columns *columns, const prog_rows *rows,
		      const struct cost_scale *scale, struct buf *scratch);

/* Also shares out the pen's width for the rows that follow. */
void columns__draw_titles(struct columns *columns, struct pen *pen);
void columns__draw_row(const struct columns *columns, const struct prog_row *row,
		       const struct cost_scale *scale, struct pen *pen);

/* Moves on by @step among those that can be sorted by, and returns the title. */
const char *columns__sort_by_next(struct columns *columns, int step);
void columns__sort(const struct columns *columns, prog_rows *rows);

#endif
