/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The HTML page of export, diff, bench and verify: one file that fetches nothing. Fill in a struct page,
 * add its recordings, and print it.
 *
 * All that comes from a recording goes in as JSON, which web/data.d.ts describes. The script in web/
 * makes text nodes of it, and never markup.
 */
#ifndef PERF_BPF_OUTPUT_PAGE_PAGE_H
#define PERF_BPF_OUTPUT_PAGE_PAGE_H

#include "analysis/export/flames.h"

enum page_report {
	PAGE_PROGRAM_CHANGES,
	PAGE_FUNCTION_CHANGES,
	PAGE_LINE_CHANGES,
	PAGE_BENCH,
	PAGE_VERIFY,
	NR_PAGE_REPORTS,
};

struct page_input {
	struct event_choice chosen;
	const char *side; /* "old", "new", or NULL if nothing is compared */
};

struct page {
	const char *command;
	struct buf title; /* not disarmed */
	struct flame_opts flames; /* with is_bpf_only, there is no graph of all stacks */
	const char *source_dir; /* may be NULL */
	const struct word_list *progs; /* as for --prog; may be NULL */
	bool has_natives; /* user and kernel functions, and the code of the hottest */
	bool is_by_share; /* as in struct diff_opts */

	/* What commands print with --format json. Those that stay empty are left out. */
	struct buf reports[NR_PAGE_REPORTS];

	ARRAY(struct page_input) inputs;
	int err;
};

void page__deinit(struct page *page);

/* Whether @path, which may be NULL, ends as a page's name does. */
bool page__is_named(const char *path);

/* Its profile must be billed and BY_COMM. A failure shows when the page is printed. */
void page__add_recording(struct page *page, const struct event_choice *chosen, const char *side);

/* Failures stick in @out. */
void page__print(struct page *page, struct buf *out);

/* As outfile__save(). */
int page__save(struct page *page, const char *path);

#endif
