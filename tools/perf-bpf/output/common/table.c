// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

#define COLUMN_GAP 2

void table__deinit(struct table *table)
{
	array__deinit(&table->cells);
	arena__deinit(&table->arena);
}

static void add_cell(struct table *table, const char *value, bool is_number)
{
	if (!value || array__push(&table->cells, (struct cell){ value, value, is_number }))
		table->err = -ENOMEM;
}

void table__string(struct table *table, const char *text)
{
	if (text)
		add_cell(table, arena__strdup(&table->arena, text), false);
	else if (array__push(&table->cells, (struct cell){ NULL, "-" }))
		table->err = -ENOMEM;
}

void table__u64(struct table *table, u64 value)
{
	add_cell(table, arena__printf(&table->arena, "%llu", value), true);
}

void table__double(struct table *table, double value, int decimals)
{
	if (isfinite(value))
		add_cell(table, arena__printf(&table->arena, "%.*f", decimals, value), true);
	else
		table__unknown(table);
}

void table__shown_as(struct table *table, const char *fmt, ...)
{
	char *text __autofree = NULL;
	const char *copy = NULL;
	va_list args;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) >= 0)
		copy = arena__strdup(&table->arena, text);
	else
		text = NULL;
	va_end(args);

	if (!copy)
		table->err = -ENOMEM;
	else if (table->cells.nr)
		table->cells.items[table->cells.nr - 1].shown = copy;
}

static size_t nr_rows(const struct table *table)
{
	return table->cells.nr / table->nr_columns;
}

static const struct cell *cell_at(const struct table *table, size_t row, size_t column)
{
	return &table->cells.items[row * table->nr_columns + column];
}

/* Row 0 is the titles. */
static const char *text_at(const struct table *table, size_t row, size_t column)
{
	return row ? cell_at(table, row - 1, column)->shown : table->columns[column].title;
}

static s64 width_of(const char *text)
{
	s64 width = 0;

	for (size_t left = strlen(text), len; left; text += len, left -= len, width++)
		len = text__char_length(text, left) ?: 1;
	return width;
}

static void print_text_row(const struct table *table, size_t row, const s64 *widths,
			   struct buf *out)
{
	s64 owed = 0;

	for (size_t i = 0; i < table->nr_columns; i++) {
		const char *text;
		s64 spare;

		if (!table->columns[i].title)
			continue;
		text = text_at(table, row, i);
		spare = widths[i] - width_of(text);

		/* Spaces wait for text to follow them, so that no line ends in any. */
		owed += table->columns[i].is_left_aligned ? 0 : spare;
		if (*text) {
			buf__fill(out, ' ', owed);
			buf__text(out, text);
			owed = 0;
		}
		owed += COLUMN_GAP + (table->columns[i].is_left_aligned ? spare : 0);
	}
	buf__putc(out, '\n');
}

static void print_text(const struct table *table, struct buf *out)
{
	s64 *widths __autofree = calloc(table->nr_columns, sizeof(*widths));

	if (!widths) {
		buf__fail(out, -ENOMEM);
		return;
	}

	for (size_t i = 0; i < table->nr_columns; i++) {
		for (size_t row = 0; table->columns[i].title && row <= nr_rows(table); row++) {
			s64 width = width_of(text_at(table, row, i));

			widths[i] = max(widths[i], width);
		}
	}
	for (size_t row = 0; row <= nr_rows(table); row++)
		print_text_row(table, row, widths, out);
}

void csv__string(struct buf *out, const char *text)
{
	bool needs_quotes = strpbrk(text, ",\"");
	struct buf plain __autobuf = {};

	buf__text(&plain, text);
	if (plain.err)
		buf__fail(out, plain.err);

	if (needs_quotes)
		buf__putc(out, '"');
	if (*text && strchr("=+-@\t", *text))
		buf__putc(out, '\'');
	for (text = buf__string(&plain); *text; text++)
		buf__fill(out, *text, 1 + (*text == '"'));
	if (needs_quotes)
		buf__putc(out, '"');
}

/* Row 0 is the keys. */
static void print_csv_row(const struct table *table, size_t row, struct buf *out)
{
	const char *separator = "";

	for (size_t i = 0; i < table->nr_columns; i++) {
		const struct cell key = { .value = table->columns[i].key };
		const struct cell *cell = row ? cell_at(table, row - 1, i) : &key;

		if (!key.value)
			continue;
		buf__puts(out, separator);
		separator = ",";
		if (cell->is_number)
			buf__puts(out, cell->value);
		else
			csv__string(out, cell->value ?: "");
	}
	buf__putc(out, '\n');
}

void table__json_members(const struct table *table, size_t row, struct json *json)
{
	if (table->err)
		buf__fail(json->out, table->err);

	for (size_t i = 0; !table->err && i < table->nr_columns; i++) {
		const struct cell *cell = cell_at(table, row, i);
		const char *key = table->columns[i].key;

		if (key)
			(cell->is_number ? json__literal : json__string)(json, key, cell->value);
	}
}

void table__json(const struct table *table, struct json *json, const char *name)
{
	if (table->err)
		buf__fail(json->out, table->err);

	json__begin_array(json, name);
	for (size_t row = 0; row < nr_rows(table); row++) {
		json__begin_object(json, NULL);
		table__json_members(table, row, json);
		json__end_object(json);
	}
	json__end_array(json);
}

void table__print(const struct table *table, enum output_format format, const char *name,
		  struct buf *out)
{
	struct json json = json__for(out);

	if (table->err) {
		buf__fail(out, table->err);
	} else if (format == FORMAT_TEXT) {
		print_text(table, out);
	} else if (format == FORMAT_CSV) {
		for (size_t row = 0; row <= nr_rows(table); row++)
			print_csv_row(table, row, out);
	} else {
		json__begin_object(&json, NULL);
		table__json(table, &json, name);
		json__end_object(&json);
	}
}
