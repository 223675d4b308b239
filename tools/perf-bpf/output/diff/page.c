// SPDX-License-Identifier: GPL-2.0-only
#include "output/diff/page.h"

#include "output/diff/diff.h"

static void add_changes(const diff_inputs inputs[NR_DIFF_SIDES], struct diff_opts opts,
			enum diff_level level, struct buf *report)
{
	struct diff diff __cleanup(diff__deinit);

	opts.level = level;
	if (diff__init(&diff, inputs, &opts))
		buf__fail(report, -ENOMEM);
	else
		diff__print(&diff, FORMAT_JSON, report);
}

void page__add_diff(struct page *page, const diff_inputs inputs[NR_DIFF_SIDES],
		    const struct diff_opts *opts)
{
	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		array__for_each(input, &inputs[side])
			page__add_recording(page, input, side == OLD ? "old" : "new");
	}
	page->is_by_share = opts->by_share;
	add_changes(inputs, *opts, DIFF_PROGRAMS, &page->reports[PAGE_PROGRAM_CHANGES]);
	add_changes(inputs, *opts, DIFF_LINES, &page->reports[PAGE_LINE_CHANGES]);
	if (opts->level == DIFF_FUNCTIONS || opts->level == DIFF_INLINED)
		add_changes(inputs, *opts, opts->level, &page->reports[PAGE_FUNCTION_CHANGES]);
}

void diff__print_page(const struct diff *diff, const struct flame_opts *opts, struct buf *out)
{
	struct page page __cleanup(page__deinit) = {
		.command = "diff",
		.flames = *opts,
		.progs = diff->opts.progs,
	};

	buf__printf(&page.title, "%s against %s", event_choice__input(diff->inputs[NEW].items),
		    event_choice__input(diff->inputs[OLD].items));
	page__add_diff(&page, diff->inputs, &diff->opts);
	page__print(&page, out);
}
