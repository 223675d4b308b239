/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One description of a table, from which text, JSON and CSV are all printed.
 *
 * Declare the columns, add the cells from left to right and row by row, and call table__print().
 * The table keeps its cells until then, because a column of text is as wide as its widest cell.
 *
 * JSON and CSV need no widths, so a table that may have millions of rows can stream them instead:
 * between table__begin_stream() and table__end_stream(), each cell is written as it is added.
 */
#ifndef PERF_BPF_OUTPUT_COMMON_TABLE_H
#define PERF_BPF_OUTPUT_COMMON_TABLE_H

#include "base/arena.h"
#include "base/array.h"
#include "output/common/json.h"

enum output_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
};

struct column {
	const char *title; /* its heading in text; NULL leaves the column out of the text */
	const char *key; /* its name in JSON and CSV; NULL leaves it out of those */
	bool is_left_aligned;
};

struct cell {
	const char *value; /* for JSON and CSV; NULL if it is unknown */
	const char *shown; /* for text */
	bool is_number;
};

struct table {
	const struct column *columns; /* must outlive the table */
	size_t nr_columns;
	ARRAY(struct cell) cells;
	struct arena arena;
	int err; /* the first failure, which printing passes on to the output buffer */

	struct table_stream {
		struct json *json; /* NULL unless the table is streaming */
		enum output_format format;
		size_t column; /* of the next cell */
		bool needs_comma; /* in CSV */
	} stream;
};

#define TABLE(column_array) \
	((struct table){ .columns = (column_array), .nr_columns = ARRAY_SIZE(column_array) })

void table__deinit(struct table *table);
#define __autotable __cleanup(table__deinit)

/* Each fills in the next cell. An unknown one is "-", null or empty. */
void table__string(struct table *table, const char *text);
void table__bool(struct table *table, bool value);
void table__u64(struct table *table, u64 value);
void table__double(struct table *table, double value, int decimals);

static inline void table__unknown(struct table *table)
{
	table__string(table, NULL);
}

/* Changes how the last cell looks in text: "21.4%" for 21.4. */
void table__shown_as(struct table *table, const char *fmt, ...) __printf(2, 3);

/* As JSON it is {@name: [{KEY: VALUE}]}. */
void table__print(const struct table *table, enum output_format format, const char *name,
		  struct buf *out);

/* The array of rows, as part of something larger. */
void table__json(const struct table *table, struct json *json, const char *name);

/* One row's keys and values, for an object that has more. */
void table__json_members(const struct table *table, size_t row, struct json *json);

/*
 * Starts to write rows to @json->out, which for FORMAT_CSV is all that is used of @json. In
 * FORMAT_JSON the rows are the array @name in the object that the caller has open. To keep a long
 * stream small, its JSON leaves unknown cells out rather than writing null.
 */
void table__begin_stream(struct table *table, enum output_format format, struct json *json,
			 const char *name);
void table__end_stream(struct table *table);

#endif
