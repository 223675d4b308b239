// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/table.h"

#include <float.h>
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

/* Quotes @text if need be, and keeps a spreadsheet from taking it for a formula. */
static void print_csv_text(const char *text, struct buf *out)
{
	bool needs_quotes = strpbrk(text, ",\"");

	if (needs_quotes)
		buf__putc(out, '"');
	if (*text && strchr("=+-@\t", *text))
		buf__putc(out, '\'');
	for (const char *quote; needs_quotes && (quote = strchr(text, '"')); text = quote + 1)
		buf__textf(out, "%.*s\"\"", (int)(quote - text), text);
	buf__text(out, text);
	if (needs_quotes)
		buf__putc(out, '"');
}

static void print_csv_cell(const struct cell *cell, bool *needs_comma, struct buf *out)
{
	if (*needs_comma)
		buf__putc(out, ',');
	*needs_comma = true;

	if (cell->is_number)
		buf__puts(out, cell->value);
	else if (cell->value)
		print_csv_text(cell->value, out);
}

static void print_json_cell(const struct cell *cell, const char *key, struct json *json)
{
	(cell->is_number ? json__literal : json__string)(json, key, cell->value);
}

static void stream_cell(struct table *table, const struct cell *cell)
{
	struct table_stream *stream = &table->stream;
	const char *key = table->columns[stream->column].key;
	bool is_first = !stream->column, is_last = stream->column + 1 == table->nr_columns;

	stream->column = is_last ? 0 : stream->column + 1;
	if (stream->format == FORMAT_CSV) {
		if (is_first)
			stream->needs_comma = false;
		if (key)
			print_csv_cell(cell, &stream->needs_comma, stream->json->out);
		if (is_last)
			buf__putc(stream->json->out, '\n');
		return;
	}

	if (is_first)
		json__begin_object(stream->json, NULL);
	if (key && cell->value)
		print_json_cell(cell, key, stream->json);
	if (is_last)
		json__end_object(stream->json);
}

static void keep_cell(struct table *table, const char *value, bool is_number)
{
	const char *copy = value ? arena__strdup(&table->arena, value) : NULL;

	if ((value && !copy) ||
	    array__push(&table->cells, (struct cell){ copy, copy ?: "-", is_number }))
		table->err = -ENOMEM;
}

static void add_cell(struct table *table, const char *value, bool is_number)
{
	if (table->stream.json)
		stream_cell(table, &(struct cell){ .value = value, .is_number = is_number });
	else
		keep_cell(table, value, is_number);
}

void table__string(struct table *table, const char *text)
{
	add_cell(table, text, false);
}

void table__bool(struct table *table, bool value)
{
	add_cell(table, value ? "true" : "false", true);
}

/* Not with snprintf(), which would take most of the time of a long stream. */
void table__u64(struct table *table, u64 value)
{
	char digits[sizeof("18446744073709551615")], *first = &digits[sizeof(digits) - 1];

	*first = '\0';
	do {
		*--first = '0' + value % 10;
		value /= 10;
	} while (value);
	add_cell(table, first, true);
}

void table__double(struct table *table, double value, int decimals)
{
	char text[DBL_MAX_10_EXP + 32];

	if (!isfinite(value)) {
		table__unknown(table);
		return;
	}
	snprintf(text, sizeof(text), "%.*f", decimals, value);
	add_cell(table, text, true);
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
	s64 pending_spaces = 0;

	for (size_t i = 0; i < table->nr_columns; i++) {
		const char *text;
		s64 spare;

		if (!table->columns[i].title)
			continue;
		text = text_at(table, row, i);
		spare = widths[i] - width_of(text);

		/* Spaces wait for text to follow them, so that no line ends in any. */
		pending_spaces += table->columns[i].is_left_aligned ? 0 : spare;
		if (*text) {
			buf__fill(out, ' ', pending_spaces);
			buf__text(out, text);
			pending_spaces = 0;
		}
		pending_spaces += COLUMN_GAP + (table->columns[i].is_left_aligned ? spare : 0);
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

/* Row 0 is the keys. */
static void print_csv_row(const struct table *table, size_t row, struct buf *out)
{
	bool needs_comma = false;

	for (size_t i = 0; i < table->nr_columns; i++) {
		const struct cell key = { .value = table->columns[i].key };
		const struct cell *cell = row ? cell_at(table, row - 1, i) : &key;

		if (key.value)
			print_csv_cell(cell, &needs_comma, out);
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
			print_json_cell(cell, key, json);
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

void table__begin_stream(struct table *table, enum output_format format, struct json *json,
			 const char *name)
{
	table->stream = (struct table_stream){ json, format };
	if (format == FORMAT_CSV)
		print_csv_row(table, 0, json->out);
	else
		json__begin_array(json, name);
}

void table__end_stream(struct table *table)
{
	if (table->err)
		buf__fail(table->stream.json->out, table->err);
	if (table->stream.format == FORMAT_JSON)
		json__end_array(table->stream.json);
	table->stream.json = NULL;
}
