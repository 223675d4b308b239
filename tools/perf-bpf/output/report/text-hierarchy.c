// SPDX-License-Identifier: GPL-2.0-only
/* The titles and rows of --hierarchy, indented as perf indents them. */
#include "output/report/page.h"

#define LEVEL_INDENT 3

/* The width of the widest level's keys, with its indent. */
static size_t measure_levels(const struct page *page)
{
	const struct field_list *fields = &page->shown;
	const struct hierarchy *hierarchy = page->style->hierarchy;
	size_t most = 0, width = 0;

	for (size_t i = 0, key = 0, level = 0; i < fields->nr; i++) {
		if (fields->items[i].kind != FIELD_KEY)
			continue;
		width = key++ == hierarchy->first[level] ? LEVEL_INDENT * level++ : width + 1;
		width += page->widths[i];
		most = max(most, width);
	}
	return most;
}

void page__print_hierarchy_titles(const struct page *page)
{
	const struct field_list *fields = &page->shown;
	const char *separator = page->style->separator;
	int indent = separator ? 0 : LEVEL_INDENT * (page->style->hierarchy->nr_levels - 1);
	struct buf title __autobuf = {}, rule __autobuf = {};

	buf__printf(page->out, "# %*s", indent, "");
	for (size_t i = 0; i < fields->nr; i++) {
		if (fields->items[i].kind == FIELD_KEY)
			continue;
		buf__printf(page->out, "%*s%s", (int)page->widths[i],
			    report__title(page->layout, &fields->items[i]), separator ?: "  ");
		buf__puts(&rule, rule.len ? separator ?: ".." : "");
		buf__fill(&rule, '.', page->widths[i] + indent);
		indent = 0;
	}
	hierarchy__print_title(page->style->hierarchy, &title);
	buf__puts(&rule, separator ?: "  ");
	buf__fill(&rule, '.', max(title.len, measure_levels(page)));
	buf__printf(page->out, "%s\n# %s\n#\n", buf__string(&title), buf__string(&rule));
	if (title.err || rule.err)
		buf__fail(page->out, -ENOMEM);
}

/* Whether any of the rows that @at is the sum of, on the next level, is shown. */
static bool shows_parts(const struct page *page, struct row *const *at)
{
	struct row *const *end = page->hist->rows.items + page->hist->rows.nr;

	for (struct row *const *part = at + 1;
	     part < end && (*part)->levels_below < (*at)->levels_below; part++) {
		if (report__shows_row(page->style, page->hist, *part))
			return true;
	}
	return !(*at)->levels_below;
}

void page__print_hierarchy_row(const struct page *page, struct row *const *at, struct buf *cell)
{
	const struct hierarchy *hierarchy = page->style->hierarchy;
	const struct field_list *fields = &page->shown;
	u32 level = hierarchy__level(hierarchy, *at), key = 0;
	size_t margin = page->style->separator ? 0 : LEVEL_INDENT * (hierarchy->nr_levels - 1);
	size_t indent = margin + LEVEL_INDENT * (level + 1) + strlen("  ");

	buf__fill(page->out, ' ', LEVEL_INDENT * (s64)level);
	for (size_t i = 0; i < fields->nr; i++) {
		if (fields->items[i].kind == FIELD_KEY)
			continue;
		page__print_cell(page, *at, i, cell);
		indent += strlen("  ") + page->widths[i];
	}
	buf__fill(page->out, ' ', margin);
	for (size_t i = 0; i < fields->nr; i++) {
		if (fields->items[i].kind != FIELD_KEY)
			continue;
		if (key >= hierarchy->first[level] && key < hierarchy->first[level + 1])
			page__print_cell(page, *at, i, cell);
		key++;
	}
	buf__putc(page->out, '\n');
	if (!shows_parts(page, at))
		buf__printf(page->out, "%*sno entry >= %.2f%%\n", (int)indent, "",
			    page->style->percent_limit);
}
