/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up samples by program and source line, for a row's hottest line and for prog_detail. Call
 * prog_lines__charge() for each stack, and then sort @all with prog_lines__compare().
 */
#ifndef PERF_BPF_ANALYSIS_PROGS_LINES_H
#define PERF_BPF_ANALYSIS_PROGS_LINES_H

#include "analysis/progs/progs.h"
#include "analysis/progs/stages.h"

struct line_entry {
	struct prog_row *row;
	struct prog_line line;
	struct cost_node helpers; /* what it called; only prog_detail fills this in */
	ARRAY(struct stage_cost) stages; /* and only prog_table this */
};

/* To start one, set @profile and zero the rest. */
struct prog_lines {
	struct profile *profile;
	ARRAY(struct line_entry *) all;
	struct hash_index by_frame, by_line;
	struct arena arena;
};

void prog_lines__deinit(struct prog_lines *lines);

/* Charges @cost to the line of @at, which is a frame of @row. NULL when out of memory. */
struct line_entry *prog_lines__charge(struct prog_lines *lines, struct prog_row *row,
				      const struct charged_frame *at, struct cost cost);

/* For sorting @all: costliest first. */
int prog_lines__compare(const void *a, const void *b);

#endif
