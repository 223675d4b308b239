// SPDX-License-Identifier: GPL-2.0-only
#include "output/diff/symbols.h"

#include <stdio.h>

#define PERCENT_WIDTH 7
#define NUMBER_WIDTH 14
#define FORMULA_WIDTH 70

enum column_kind {
	COLUMN_BASELINE,
	COLUMN_CHANGE,
	COLUMN_FORMULA,
	COLUMN_PERIOD,
	COLUMN_KEY,
};

struct text_column {
	enum column_kind kind;
	size_t index; /* of its recording, or its key */
	int width;
	char title[48];
};

struct page {
	const struct symbol_diff *diff;
	const struct symbol_table *table;
	const struct symbol_diff_style *style;
	ARRAY(struct text_column) columns;
	struct buf cell;
	struct buf *out;
};

static const struct {
	const char *title, *key;
	int width, decimals;
} methods[] = {
	[METHOD_DELTA_ABS] = { "Delta Abs", "delta", PERCENT_WIDTH, 2 },
	[METHOD_DELTA] = { "Delta", "delta", PERCENT_WIDTH, 2 },
	[METHOD_RATIO] = { "Ratio", "ratio", NUMBER_WIDTH, 6 },
	[METHOD_WDIFF] = { "Weighted diff", "wdiff", NUMBER_WIDTH, 0 },
};

static void add_column(struct page *page, enum column_kind kind, size_t index, const char *title,
		       int width)
{
	struct text_column column = { kind, index };
	bool is_numbered = kind != COLUMN_KEY && symbol_diff__nr_files(page->diff) > 2;

	snprintf(column.title, sizeof(column.title), is_numbered ? "%s/%zu" : "%s", title, index);
	column.width = max(width, (int)strlen(column.title));
	if (array__push(&page->columns, column))
		buf__fail(page->out, -ENOMEM);
}

static void format_key(struct page *page, const struct symbol_row *row, size_t index)
{
	page->cell.len = 0;
	sort_key__print(page->diff->keys.items[index].key, &row->keys->values[index], &page->cell);
}

static void choose_columns(struct page *page)
{
	const struct symbol_diff *diff = page->diff;

	add_column(page, COLUMN_BASELINE, 0, "Baseline", 0);
	if (page->style->shows_periods)
		add_column(page, COLUMN_PERIOD, 0, "Base period", NUMBER_WIDTH);
	for (size_t file = 1; file < symbol_diff__nr_files(diff); file++) {
		add_column(page, COLUMN_CHANGE, file, methods[diff->opts.method].title,
			   methods[diff->opts.method].width);
		if (page->style->shows_formulas)
			add_column(page, COLUMN_FORMULA, file, "Formula", FORMULA_WIDTH);
		if (page->style->shows_periods)
			add_column(page, COLUMN_PERIOD, file, "Period", NUMBER_WIDTH);
	}

	for (size_t i = 0; i < diff->keys.nr; i++) {
		size_t width = 0;

		array__for_each(row, &page->table->rows) {
			format_key(page, *row, i);
			width = max(width, max(page->cell.len, (*row)->keys->values[i].min_width));
		}
		add_column(page, COLUMN_KEY, i, diff->keys.items[i].key->title, width);
	}
}

static void print_heading(const struct page *page)
{
	const struct profiles *profiles = page->diff->profiles;
	const char *separator = page->style->separator;
	struct buf *out = page->out;

	buf__puts(out, page->table == page->diff->tables.items ? "" : "\n");
	buf__textf(out, "# Event '%s'", page->table->event->name);
	buf__puts(out, "\n#\n");
	for (size_t i = 0; profiles->all.nr > 2 && i < profiles->all.nr; i++) {
		buf__puts(out, i ? "" : "# Data files:\n");
		buf__textf(out, "#  [%zu] %s %s", i,
			   recording__name(&profiles->all.items[i]->recording),
			   i ? "" : "(Baseline)");
		buf__puts(out, i + 1 < profiles->all.nr ? "\n" : "\n#\n");
	}

	array__for_each(column, &page->columns)
		buf__printf(out, "%s%*s",
			    column == page->columns.items ? "# " :
			    separator			  ?:
							    "  ",
			    column->kind == COLUMN_KEY ? -column->width : column->width,
			    column->title);
	buf__putc(out, '\n');
	if (separator)
		return;

	array__for_each(column, &page->columns) {
		buf__puts(out, column == page->columns.items ? "# " : "  ");
		buf__fill(out, '.', column->width);
	}
	buf__puts(out, "\n#\n");
}

static void format_change(struct page *page, const struct symbol_row *row, size_t file)
{
	long double change = symbol_diff__change(page->diff, page->table, row, file);
	enum diff_method method = page->diff->opts.method;

	if (!symbol_diff__can_compute(page->diff, row))
		buf__puts(&page->cell, "N/A");
	else if (method <= METHOD_DELTA)
		buf__printf(&page->cell, "%+.2Lf%%", change);
	else
		buf__printf(&page->cell, "%*.*Lf", NUMBER_WIDTH, methods[method].decimals, change);
}

static void format_formula(struct page *page, const struct symbol_row *row, size_t file)
{
	const struct symbol_diff_opts *opts = &page->diff->opts;
	u64 before = row->costs[0].period, after = row->costs[file].period;

	if (opts->method == METHOD_RATIO)
		buf__printf(&page->cell, "%llu / %llu", after, before);
	else if (opts->method == METHOD_WDIFF)
		buf__printf(&page->cell, "(%llu * %lld) - (%llu * %lld)", after, opts->weight,
			    before, opts->baseline_weight);
	else
		buf__printf(&page->cell, "(%llu * 100 / %llu) - (%llu * 100 / %llu)", after,
			    page->table->totals[file], before, page->table->totals[0]);
}

static void format_figure(struct page *page, const struct symbol_row *row,
			  const struct text_column *column)
{
	size_t file = column->index;

	page->cell.len = 0;
	if (column->kind == COLUMN_PERIOD && (!file || symbol_row__is_in(row, file)))
		buf__decimal(&page->cell, row->costs[file].period, 0, ' ');
	else if (!symbol_row__is_in(row, file))
		return;
	else if (column->kind == COLUMN_BASELINE)
		buf__printf(&page->cell, "%.2f%s", symbol_row__percent(row, page->table, 0),
			    page->style->separator ? "" : "%");
	else if (column->kind == COLUMN_CHANGE)
		format_change(page, row, file);
	else
		format_formula(page, row, file);
}

static void print_cell(struct page *page, const struct symbol_row *row,
		       const struct text_column *column)
{
	const struct sort_key *key = column->kind == COLUMN_KEY ?
					     page->diff->keys.items[column->index].key :
					     NULL;
	bool is_last = column == page->columns.items + page->columns.nr - 1;
	const char *separator = page->style->separator;
	struct buf *cell = &page->cell;
	s64 padding;

	if (key)
		format_key(page, row, column->index);
	else
		format_figure(page, row, column);
	padding = column->width - (s64)cell->len;

	/* So that the separator separates. */
	for (size_t i = 0; separator && key && i < cell->len; i++) {
		if (cell->data[i] == *separator)
			cell->data[i] = '.';
	}

	buf__puts(page->out, !separator ? "  " : column == page->columns.items ? "" : separator);
	buf__fill(page->out, ' ', key || separator ? 0 : padding);
	buf__add(page->out, cell->data, cell->len);
	if (key ? !is_last || !key->is_ragged : !!separator)
		buf__fill(page->out, ' ', padding);
}

void symbol_diff__print_text(const struct symbol_diff *diff, const struct symbol_diff_style *style,
			     struct buf *out)
{
	array__for_each(table, &diff->tables) {
		struct page page = { diff, table, style, .out = out };

		choose_columns(&page);
		if (!style->is_quiet)
			print_heading(&page);
		array__for_each(row, &table->rows) {
			array__for_each(column, &page.columns)
				print_cell(&page, *row, column);
			buf__putc(out, '\n');
		}

		if (page.cell.err)
			buf__fail(out, page.cell.err);
		buf__deinit(&page.cell);
		array__deinit(&page.columns);
	}
}

static void add_key(struct table *data, const struct sort_key *key, const struct key_value *value)
{
	u64 number;

	if (!key->as_number)
		table__string(data, value->text);
	else if (key->as_number(value, &number))
		table__u64(data, number);
	else
		table__unknown(data);
}

static void add_row(struct table *data, const struct symbol_diff *diff,
		    const struct symbol_table *table, const struct symbol_row *row, size_t file)
{
	table__string(data, table->event->name);
	table__string(data, recording__name(&diff->profiles->all.items[file]->recording));
	table__u64(data, row->costs[0].period);
	table__u64(data, row->costs[file].period);
	table__double(data, symbol_row__percent(row, table, 0), 2);
	table__double(data, symbol_row__percent(row, table, file), 2);
	if (symbol_diff__can_compute(diff, row))
		table__double(data, (double)symbol_diff__change(diff, table, row, file),
			      methods[diff->opts.method].decimals);
	else
		table__unknown(data);
	for (size_t i = 0; i < diff->keys.nr; i++)
		add_key(data, diff->keys.items[i].key, &row->keys->values[i]);
}

void symbol_diff__print_data(const struct symbol_diff *diff, enum output_format format,
			     struct buf *out)
{
	const char *const figures[] = { "event",
					"file",
					"old_period",
					"new_period",
					"old_percent",
					"new_percent",
					methods[diff->opts.method].key };
	struct column columns[ARRAY_SIZE(figures) + MAX_FIELDS];
	struct table data __autotable = { columns };

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		columns[data.nr_columns++] = (struct column){ .key = figures[i] };
	array__for_each(field, &diff->keys)
		columns[data.nr_columns++] = (struct column){ .key = field->key->name };

	array__for_each(table, &diff->tables) {
		array__for_each(row, &table->rows) {
			for (size_t file = 1; file < symbol_diff__nr_files(diff); file++)
				add_row(&data, diff, table, *row, file);
		}
	}
	table__print(&data, format, "rows", out);
}
