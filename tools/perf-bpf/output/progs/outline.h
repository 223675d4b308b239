/* SPDX-License-Identifier: GPL-2.0-only */
/* One program's detail as rows to read, the same in 'progs -v' and in the browser. */
#ifndef PERF_BPF_OUTPUT_PROGS_OUTLINE_H
#define PERF_BPF_OUTPUT_PROGS_OUTLINE_H

#include "analysis/progs/detail.h"

enum outline_kind {
	OUTLINE_TITLE,
	OUTLINE_FACT, /* or a gap */
	OUTLINE_BILL_HEADING, /* over rows that are facts */
	OUTLINE_HEADING,
	OUTLINE_STAGE, /* one that was inlined */
	OUTLINE_FUNCTION,
	OUTLINE_HELPER,
	OUTLINE_MAP,
	OUTLINE_LINE,
	OUTLINE_CALL, /* under a line */
};

struct outline_row {
	enum outline_kind kind;
	const char *text; /* not disarmed */
	struct cost total, self;
	u32 func; /* its index */
	const struct frame *frame; /* where in the program to look; may be NULL */
};

/* The first failure sticks in @text. */
struct outline {
	const struct prog_row *prog;
	const struct cost_scale *scale;
	ARRAY(struct outline_row) rows;
	struct buf text;
	struct arena arena;
};

/*
 * With @has_no_stderr, it also says what was wrong with the program's object. Returns 0 or -ENOMEM, and
 * needs outline__deinit() either way.
 */
int outline__init(struct outline *outline, const struct prog_detail *detail,
		  const struct cost_scale *scale, bool has_no_stderr);
void outline__deinit(struct outline *outline);

/* What goes before a row's text: its three figures, or their titles, or nothing. */
void outline__print_figures(const struct outline *outline, const struct outline_row *row,
			    struct buf *out);

/* A row's part of the program's total. */
double outline__share(const struct outline *outline, const struct outline_row *row);

void prog_detail__print(const struct prog_detail *detail, const struct cost_scale *scale,
			struct buf *out);

#endif
