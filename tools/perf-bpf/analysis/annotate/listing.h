/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lays an annotation out as a list of rows: source lines, calls, instructions. The text, the
 * browser, the HTML page and CSV all print these rows, so they agree.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_LISTING_H
#define PERF_BPF_ANALYSIS_ANNOTATE_LISTING_H

#include "analysis/annotate/annotation.h"

enum listing_view {
	VIEW_SOURCE = 0,
	VIEW_JIT = 1 << 0,
	VIEW_BYTECODE = 1 << 1,
	VIEW_ALL = VIEW_JIT | VIEW_BYTECODE,
};

#define DEFAULT_CONTEXT 2

enum row_kind {
	/* In the order of the source. */
	ROW_LINE,
	ROW_CALL,
	ROW_CALLEE, /* under a call: a kernel function that it went through */
	ROW_STAGE, /* under a line: the inlined calls that led to it */
	ROW_CONTEXT, /* a line that is only there to be read */
	ROW_GAP, /* lines are left out here */

	/* In the order of the code. */
	ROW_INLINED, /* the inlined calls that the next blocks are in */
	ROW_BLOCK, /* a line again, with the heat of only the instructions that follow */
	ROW_BYTECODE,
	ROW_INSN,
};

struct listing_row {
	enum row_kind kind;
	struct heat heat;
	const char *file; /* "" without line information */
	u32 line;
	const char *text; /* of the line or the instruction, or the callee's name */
	const char *map;
	const struct annotated_insn *insn; /* for ROW_BYTECODE and ROW_INSN */
	u32 subprog; /* the index of the one that it calls, or 0 */
	const struct annotated_call *made; /* for ROW_CALL */
	u32 depth; /* of a ROW_CALLEE, from 1 */
	const struct inlined_call *call; /* that an instruction is in, or NULL */
};

/* When zeroed, it is empty. The rows point into the annotation. */
struct listing {
	ARRAY(struct listing_row) rows;
	struct arena arena;
};

void listing__deinit(struct listing *listing);
#define __autolisting __cleanup(listing__deinit)

/* All lines, or the sampled ones, with up to @context lines around each if the file is at hand. */
int listing__add_source(struct listing *listing, const struct annotation *annotation,
			bool only_sampled, u32 context);
int listing__add_code(struct listing *listing, const struct annotation *annotation,
		      enum listing_view view);

/* Whether it breaks down the line above it. */
static inline bool listing_row__is_under_line(const struct listing_row *row)
{
	return row->kind == ROW_CALL || row->kind == ROW_CALLEE || row->kind == ROW_STAGE;
}

/* The text of such a row, as in "in bpf_map_update_elem". */
void listing_row__print_detail(const struct listing_row *row, struct buf *out);

/* The indentation that all its source lines have in common, which a printer can leave out. */
size_t listing__indent(const struct listing *listing);

/* For a row of source: its text, or why it has none. */
const char *listing_row__source(const struct listing_row *row);

/*
 * The figures to print for a row. An instruction shows TOTAL only if it is a call, so that calls
 * stand out.
 */
struct heat listing_row__shown_heat(const struct listing_row *row);

/* "line", "call" and so on. */
const char *listing_row__kind_name(const struct listing_row *row);

#endif
