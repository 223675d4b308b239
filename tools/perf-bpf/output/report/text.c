// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "output/report/report.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12

#define BASE_NOTE "# Percentages are of that count, which is of all that was sampled on all CPUs\n"

struct page {
	const struct hists *hists;
	const struct layout *layout;
	const struct hist *hist;
	const struct report_style *style;
	struct buf *out;
	size_t widths[MAX_FIELDS];
};

const char *report__title(const struct layout *layout, const struct field *field)
{
	if (field->kind == FIELD_KEY)
		return field->key->title;
	if (field->kind == FIELD_OVERHEAD && layout->children && !layout->has_chosen_fields)
		return "Self";
	return measures[field->kind].title;
}

static size_t measure_column(const struct page *page, const struct field *field)
{
	const char *last_text = NULL;
	u64 last_number = 0;
	size_t width, nr_members = 0;
	struct buf text __autobuf = {};

	if (field->kind != FIELD_KEY) {
		array__for_each(member, &page->hist->members)
			nr_members += member->total.samples > 0;
		return nr_members *
		       (measures[field->kind].is_percent ? PERCENT_WIDTH : COUNT_WIDTH);
	}

	width = strlen(field->key->title);
	array__for_each(row, &page->hist->rows) {
		struct key_value value = row__shown_value(*row, field);

		hist__prefetch(page->hist, row);
		width = max(width, value.min_width);
		if (value.text && value.text == last_text && value.number == last_number &&
		    !value.is_inlined)
			continue;
		last_text = value.text;
		last_number = value.number;

		text.len = 0;
		sort_key__print(field->key, &value, &text);
		width = max(width, text.len);
	}
	return width;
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
		buf__printf(page->out, "\n# Event count (approx.): %llu\n" BASE_NOTE "#\n",
			    total.period);
}

static void print_titles(const struct page *page)
{
	const struct field_list *fields = &page->layout->shown;
	const char *separator = page->style->separator;

	buf__puts(page->out, "# ");
	for (size_t i = 0; i < fields->nr; i++) {
		int width = page->widths[i];

		buf__printf(page->out, "%s%*s", i ? separator ?: "  " : "",
			    fields->items[i].kind == FIELD_KEY ? -width : width,
			    report__title(page->layout, &fields->items[i]));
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

static void print_measure(const struct page *page, const struct row *row, const struct field *field)
{
	bool aligns = !page->style->separator;

	for (size_t i = 0; i < page->hist->members.nr; i++) {
		struct cost total = page->hist->members.items[i].total;
		u64 value = row__measure(row, i, field->kind);

		if (!total.samples)
			continue;
		buf__putc(page->out, ' ');
		if (measures[field->kind].is_percent)
			print_percent(percent_of(value, total.period),
				      aligns ? PERCENT_WIDTH - 2 : 0, page->out);
		else
			buf__decimal(page->out, value, aligns ? COUNT_WIDTH - 1 : 0, ' ');
	}
}

static void print_cell(const struct page *page, const struct row *row, size_t index,
		       struct buf *cell)
{
	const struct field *field = &page->layout->shown.items[index];
	const char *separator = page->style->separator;
	struct page into_cell = { .hist = page->hist, .style = page->style, .out = cell };

	cell->len = 0;
	if (field->kind == FIELD_KEY) {
		struct key_value value = row__shown_value(row, field);

		sort_key__print(field->key, &value, cell);
	} else {
		print_measure(&into_cell, row, field);
	}

	/* So that the separator separates. */
	for (size_t i = 0; separator && field->kind == FIELD_KEY && i < cell->len; i++) {
		if (cell->data[i] == *separator)
			cell->data[i] = '.';
	}

	buf__puts(page->out, !separator ? "  " : index ? separator : "");
	buf__add(page->out, cell->data, cell->len);
	if (index + 1 < page->layout->shown.nr || (field->key && !field->key->is_ragged))
		buf__fill(page->out, ' ', (s64)page->widths[index] - (s64)cell->len);
}

static void print_page(struct page *page)
{
	struct buf cell __autobuf = {};

	for (size_t i = 0; i < page->layout->shown.nr; i++)
		page->widths[i] = measure_column(page, &page->layout->shown.items[i]);
	if (!page->style->is_quiet) {
		print_heading(page);
		print_titles(page);
	}

	array__for_each(row, &page->hist->rows) {
		hist__prefetch(page->hist, row);
		if (!report__shows_row(page->style, page->hist, *row))
			continue;
		for (size_t i = 0; i < page->layout->shown.nr; i++)
			print_cell(page, *row, i, &cell);
		buf__putc(page->out, '\n');
		if ((*row)->calls)
			report__print_graph(page->hists, *row, page->style, page->out);
	}
	buf__puts(page->out, "\n\n");
	if (cell.err)
		buf__fail(page->out, cell.err);
}

void report__print_text(const struct hists *hists, const struct report_style *style,
			struct buf *out)
{
	array__for_each(hist, &hists->all) {
		struct page page = { hists, hists->opts.paths.layout, hist, style, out };

		if (hist__has_samples(hist))
			print_page(&page);
	}
}
