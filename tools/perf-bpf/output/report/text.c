// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "output/common/colour.h"
#include "output/report/page.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12

/* All threads format the rows of so many tasks, which are then written in order. */
#define ROWS_PER_TASK 512
#define TASKS_AT_ONCE 32

#define BASE_NOTE "# Percentages are of that count, which is of all that was sampled on all CPUs\n"
#define RELATIVE_NOTE "# Percentages are of that count, which is of what passes the filters\n"

const char *report__title(const struct layout *layout, const struct field *field)
{
	if (field->kind == FIELD_KEY)
		return field->key->title;
	if (field->kind == FIELD_OVERHEAD && layout->children && !layout->has_chosen_fields)
		return "Self";
	return measures[field->kind].title;
}

/* For one member of a group. */
static u32 usual_width(const struct measure *measure)
{
	return max(measure->is_percent ? PERCENT_WIDTH : COUNT_WIDTH, strlen(measure->title));
}

struct ruler {
	const struct page *page;
	size_t widths[MAX_WORKERS][MAX_FIELDS];
};

static int measure_keys(void *ctx, size_t task, unsigned int worker)
{
	struct ruler *ruler = ctx;
	const struct page *page = ruler->page;
	struct task_items items = items_of_task(page->hist->rows.nr, ROWS_PER_TASK, task);
	struct key_value last[MAX_FIELDS] = {};
	size_t *widths = ruler->widths[worker];
	struct buf text __autobuf = {};

	for (size_t at = items.first; at < items.end; at++) {
		struct row *const *row = &page->hist->rows.items[at];

		hist__prefetch(page->hist, row);
		for (size_t i = 0; i < page->shown.nr; i++) {
			const struct field *field = &page->shown.items[i];
			struct key_value value;

			if (field->kind != FIELD_KEY)
				continue;
			value = row__shown_value(*row, field);
			widths[i] = max(widths[i], value.min_width);
			if (value.text && value.text == last[i].text &&
			    value.number == last[i].number && !value.is_inlined)
				continue;
			last[i] = value;

			text.len = 0;
			sort_key__print(field->key, &value, &text);
			widths[i] = max(widths[i], text.len);
		}
	}
	return text.err;
}

static size_t column_width(const struct ruler *ruler, size_t index)
{
	const struct page *page = ruler->page;
	const struct field *field = &page->shown.items[index];
	size_t width, nr_members = 0;

	if (field->kind != FIELD_KEY) {
		array__for_each(member, &page->hist->members)
			nr_members += member->total.samples > 0;
		return nr_members *
		       max(page->style->widths[index], usual_width(&measures[field->kind]));
	}

	width = strlen(field->key->title);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		width = max(width, ruler->widths[i][index]);
	return page->style->widths[index] ?: width;
}

static int measure_columns(struct page *page)
{
	struct ruler ruler = { page };
	int err = workers__run(page->hists->workers,
			       nr_tasks_for(page->hist->rows.nr, ROWS_PER_TASK), measure_keys,
			       &ruler);

	for (size_t i = 0; i < page->shown.nr; i++)
		page->widths[i] = column_width(&ruler, i);
	return err;
}

static void print_heading(const struct page *page)
{
	const struct hist *hist = page->hist;
	const char *separator = "", *unit = " KMG";
	struct cost total = {};
	double samples;

	array__for_each(member, &hist->members)
		cost__add(&total, member->total);
	for (samples = (double)total.samples; samples > 1000 && unit[1]; unit++)
		samples /= 1000;

	buf__printf(page->out, "# Samples: %llu%c of event%s '", (u64)samples, *unit,
		    hist->members.nr > 1 ? "s" : "");
	if (hist->group_name)
		buf__textf(page->out, "%s { ", hist->group_name);
	array__for_each(member, &hist->members) {
		if (!member->total.samples)
			continue;
		buf__textf(page->out, "%s%s", separator, member->event->name);
		separator = ", ";
	}
	buf__puts(page->out, hist->group_name ? " }'" : "'");
	if (page->style->time)
		buf__textf(page->out, " (time slices: %s)", page->style->time);
	if (page->style->weighted_by)
		buf__printf(page->out, "\n# Total weight : %llu\n# Sort order   : %s\n#\n",
			    total.period, page->style->weighted_by);
	else
		buf__printf(page->out, "\n# Event count (approx.): %llu\n%s#\n", total.period,
			    page->style->is_relative ? RELATIVE_NOTE : BASE_NOTE);
}

static bool is_left_aligned(const struct field *field)
{
	return field->kind == FIELD_KEY && !field->key->is_right_aligned;
}

static void print_titles(const struct page *page)
{
	const struct field_list *fields = &page->shown;
	const char *separator = page->style->separator;

	buf__puts(page->out, "# ");
	for (size_t i = 0; i < fields->nr; i++) {
		const struct field *field = &fields->items[i];
		int width = page->widths[i];

		buf__puts(page->out, i ? separator ?: "  " : "");
		buf__textf(page->out, "%*.*s", is_left_aligned(field) ? -width : width, width,
			   report__title(page->layout, field));
	}
	buf__putc(page->out, '\n');
	if (separator)
		return;

	for (size_t i = 0; i < fields->nr; i++) {
		buf__puts(page->out, i ? "  " : "# ");
		buf__fill(page->out, '.', page->widths[i]);
	}
	buf__puts(page->out, "\n#\n");
}

/*
 * printf() would take most of a long report's time. We need it only for a value close to halfway
 * between two outputs, to round as perf does.
 */
static void print_percent(double percent, int width, struct buf *out)
{
	double hundredths = percent * 100, rounded = floor(hundredths + 0.5);

	if (fabs(hundredths - rounded) > 0.499 || hundredths > 1e9) {
		buf__printf(out, "%*.2f%%", width, percent);
		return;
	}
	buf__decimal(out, (u64)rounded / 100, width - strlen(".00"), ' ');
	buf__putc(out, '.');
	buf__decimal(out, (u64)rounded % 100, 2, '0');
	buf__putc(out, '%');
}

/* Returns how many of the bytes that it has added to @cell take no room. */
static size_t print_measure(const struct page *page, const struct row *row, size_t index,
			    struct buf *cell)
{
	enum field_kind kind = page->shown.items[index].kind;
	int width = page->style->separator     ? 0 :
		    page->style->widths[index] ?:
						 usual_width(&measures[kind]);
	size_t nr_unseen = 0;

	for (size_t i = 0; i < page->hist->members.nr; i++) {
		struct cost total = page->hist->members.items[i].total;
		u64 value = row__measure(row, i, kind);
		double percent = percent_of(value, total.period);
		const char *colour = page->style->has_colour && measures[kind].is_percent ?
					     colour__of_share(percent / 100) :
					     "";

		if (!total.samples)
			continue;
		if (*colour)
			buf__puts(cell, colour);
		buf__putc(cell, ' ');
		if (measures[kind].is_percent)
			print_percent(percent, max(width - 2, 0), cell);
		else
			buf__decimal(cell, value, max(width - 1, 0), ' ');
		if (*colour) {
			buf__puts(cell, PLAIN);
			nr_unseen += strlen(colour) + strlen(PLAIN);
		}
	}
	return nr_unseen;
}

static void print_key(const struct page *page, const struct row *row, size_t index,
		      struct buf *cell)
{
	const struct field *field = &page->shown.items[index];
	struct key_value value = row__shown_value(row, field);
	const char *separator = page->style->separator;

	sort_key__print(field->key, &value, cell);

	/* Only -w makes a column too narrow. A number is never cut, and nor is a character. */
	if (value.text && cell->len > page->widths[index]) {
		cell->len = page->widths[index];
		while (cell->len && (cell->data[cell->len] & 0xc0) == 0x80)
			cell->len--;
	}

	/* So that the separator separates. */
	for (size_t i = 0; separator && i < cell->len; i++) {
		if (cell->data[i] == *separator)
			cell->data[i] = '.';
	}
}

void page__print_cell(const struct page *page, const struct row *row, size_t index,
		      struct buf *cell)
{
	const struct field *field = &page->shown.items[index];
	const char *separator = page->style->separator;
	bool is_last = index + 1 == page->shown.nr || (field->key && page->style->hierarchy);
	s64 padding = page->widths[index];

	cell->len = 0;
	if (field->key)
		print_key(page, row, index, cell);
	else
		padding += print_measure(page, row, index, cell);
	padding -= cell->len;

	buf__puts(page->out, !separator ? "  " : index ? separator : "");
	if (field->key && page->style->hierarchy) {
		buf__puts(page->out, buf__string(cell) + strspn(buf__string(cell), " "));
	} else {
		if (field->key && field->key->is_right_aligned)
			buf__fill(page->out, ' ', padding);
		buf__add(page->out, cell->data, cell->len);
	}
	if (field->key ? !field->key->is_right_aligned && !(is_last && field->key->is_ragged) :
			 !is_last)
		buf__fill(page->out, ' ', padding);
}

static void print_flat_row(const struct page *page, const struct row *row, struct buf *cell)
{
	for (size_t i = 0; i < page->shown.nr; i++)
		page__print_cell(page, row, i, cell);
	buf__putc(page->out, '\n');
}

/* The field of a tracepoint has a column only in the tables of the events that have it. */
static bool has_column(const struct page *page, const struct field *field)
{
	if (!field->key || field->key->describe || page->style->hierarchy)
		return true;
	array__for_each(row, &page->hist->rows) {
		if (row__value(*row, field)->text)
			return true;
	}
	return false;
}

struct printing {
	const struct page *page;
	size_t first_row, rows_per_task;
	struct buf texts[TASKS_AT_ONCE];
};

static int format_rows(void *ctx, size_t task, __unused_arg unsigned int worker)
{
	struct printing *printing = ctx;
	struct page page = *printing->page;
	struct task_items items = items_of_task(page.hist->rows.nr - printing->first_row,
						printing->rows_per_task, task);
	struct buf cell __autobuf = {}, text = printing->texts[task];

	page.out = &text;
	for (size_t at = items.first; at < items.end; at++) {
		struct row *const *row = &page.hist->rows.items[printing->first_row + at];

		hist__prefetch(page.hist, row);
		if (!report__shows_row(page.style, page.hist, *row))
			continue;
		if (page.style->hierarchy)
			page__print_hierarchy_row(&page, row, &cell);
		else
			print_flat_row(&page, *row, &cell);
		if ((*row)->calls)
			report__print_graph(page.hists, *row, page.style, &text);
	}

	/* Only now, since its neighbours are on the same cache line. */
	printing->texts[task] = text;
	return cell.err ?: text.err;
}

/* The first rows have by far the largest graphs, so fewer of them are held as text at once. */
static size_t rows_per_task(const struct page *page, size_t first_row)
{
	if (page->style->graph == GRAPH_NONE)
		return ROWS_PER_TASK;
	return min(1 + first_row / (4 * TASKS_AT_ONCE), ROWS_PER_TASK);
}

static int print_rows(const struct page *page)
{
	size_t nr_rows = page->hist->rows.nr;
	struct printing printing = { page };
	int err = 0;

	while (!err && printing.first_row < nr_rows) {
		size_t nr;

		printing.rows_per_task = rows_per_task(page, printing.first_row);
		nr = min(nr_tasks_for(nr_rows - printing.first_row, printing.rows_per_task),
			 TASKS_AT_ONCE);
		err = workers__run(page->hists->workers, nr, format_rows, &printing);
		for (struct buf *text = printing.texts; !err && text < printing.texts + nr;
		     text++) {
			err = buf__pass_on(page->out, text->data, text->len);
			text->len = 0;
		}
		printing.first_row += nr * printing.rows_per_task;
	}
	for (size_t i = 0; i < TASKS_AT_ONCE; i++)
		buf__deinit(&printing.texts[i]);
	return err;
}

static int print_page(struct page *page)
{
	int err;

	array__for_each(field, &page->layout->shown) {
		if (has_column(page, field))
			page->shown.items[page->shown.nr++] = *field;
	}
	err = measure_columns(page);
	if (!err && !page->style->is_quiet) {
		print_heading(page);
		if (page->style->hierarchy)
			page__print_hierarchy_titles(page);
		else
			print_titles(page);
	}

	err = err ?: print_rows(page);
	buf__puts(page->out, "\n\n");
	return err;
}

void report__print_text(const struct hists *hists, const struct report_style *style,
			struct buf *out)
{
	array__for_each(hist, &hists->all) {
		struct page page = { hists, hists->opts.paths.layout, hist, style, out };
		int err = hist__has_samples(hist) ? print_page(&page) : 0;

		if (err)
			buf__fail(out, err);
	}
}
