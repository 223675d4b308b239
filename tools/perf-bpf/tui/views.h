/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kinds of view. Those with a @live follow it, and those without stay with their snapshot.
 * The constructors return NULL when out of memory.
 */
#ifndef PERF_BPF_TUI_VIEWS_H
#define PERF_BPF_TUI_VIEWS_H

#include "tui/browser.h"
#include "tui/live.h"

struct hists;
struct report_style;

/* Every program. */
struct view *progs_view__new(struct snapshot *snapshot, struct live *live, bool shows_idle);

/* One program's functions, helpers, maps and lines. @row is in @snapshot. */
struct view *prog_view__new(struct snapshot *snapshot, struct live *live, struct prog_row *row);

struct code_target {
	const struct function *function;
	const struct frame *frame; /* whose line to go to; NULL for the hottest place */
	bool shows_source; /* or else instructions */
	u32 caller_id; /* of the program from which a native function was reached */
};

/* Opens one function's code, or says why not. @target is in @snapshot. */
int code_view__open(struct browser *browser, struct snapshot *snapshot, struct live *live,
		    const struct code_target *target);

/* A report's rows and call trees. It must not outlive its arguments. */
struct view *report_view__new(struct hists *hists, const struct profiles *profiles,
			      const struct report_style *style);

/* For top, whose reports replace one another. @is_paused must outlive the view. */
void report_view__make_live(struct view *view, const bool *is_paused);

/* Whether the user has unfolded a row, and so would lose their place in a new report. */
bool report_view__is_held(struct view *view);

/* Keeps the event, the filter and the cursor. The view must be updated before it is drawn. */
void report_view__replace(struct view *view, struct hists *hists, const struct profiles *profiles);

/* The top line: what this is, on the left, and in top whether it is live, on the right. */
void draw_title(struct pen *pen, bool is_paused, const char *title);

#endif
