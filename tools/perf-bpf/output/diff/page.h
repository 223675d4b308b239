/* SPDX-License-Identifier: GPL-2.0-only */
/* A diff on the HTML page, with old and new code side by side. */
#ifndef PERF_BPF_OUTPUT_DIFF_PAGE_H
#define PERF_BPF_OUTPUT_DIFF_PAGE_H

#include "analysis/diff/diff.h"
#include "output/page/page.h"

/* Adds the recordings, and their changes by program, by line and at the level of @opts. */
void page__add_diff(struct page *page, const diff_inputs inputs[NR_DIFF_SIDES],
		    const struct diff_opts *opts);

void diff__print_page(const struct diff *diff, const struct flame_opts *opts, struct buf *out);

#endif
