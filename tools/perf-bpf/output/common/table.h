/* SPDX-License-Identifier: GPL-2.0-only */
/* A table that is filled in once, cell by cell, and printed as text, JSON or CSV. */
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
	const char *title; /* in text; NULL leaves the column out of it */
	const char *key; /* in JSON and CSV; likewise */
	bool is_left_aligned;
};

struct cell {
	const char *value; /* NULL if it is unknown */
	const char *shown;
	bool is_number;
};

/* As in a buf, the first failure sticks, and printing passes it on. */
struct table {
	const struct column *columns;
	size_t nr_columns;
	ARRAY(struct cell) cells;
	struct arena arena;
	int err;
};

#define TABLE(column_array) \
	((struct table){ .columns = (column_array), .nr_columns = ARRAY_SIZE(column_array) })

void table__deinit(struct table *table);
#define __autotable __cleanup(table__deinit)

/* Each fills in the next cell. An unknown one is "-", null or empty. */
void table__string(struct table *table, const char *text);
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

/* Quotes @text if need be, and keeps a spreadsheet from taking it for a formula. */
void csv__string(struct buf *out, const char *text);

#endif
