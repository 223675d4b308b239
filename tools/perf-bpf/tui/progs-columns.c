// SPDX-License-Identifier: GPL-2.0-only
#include "tui/progs-columns.h"

#include <math.h>

/* A sparkline is scaled to its own peak, but at least to this, so that noise stays flat. */
#define LEAST_PEAK 0.01
#define GRAPH_LEVELS 8

static const int left_to_right[NR_COLUMNS] = {
	FIELD_BILL,	FIELD_HOOK,	FIELD_TOTAL,   FIELD_SELF, FIELD_HISTORY,
	FIELD_RATE,	FIELD_RUN_TIME, FIELD_ID,      FIELD_NAME, FIELD_TYPE,
	FIELD_ATTACHED, FIELD_LOADER,	FIELD_HOTTEST,
};

/* The most telling first. A column is shown if there is room for its least width. */
static const struct {
	int field, least, most;
} by_rank[NR_COLUMNS] = {
	{ FIELD_BILL, .least = 6, .most = 7 },
	{ FIELD_NAME, .least = 15, .most = 32 },
	{ FIELD_ID, .least = 10, .most = 10 },
	{ FIELD_RUN_TIME, .least = 10, .most = 10 },
	{ FIELD_HOOK, .least = 7, .most = 7 },
	{ FIELD_ATTACHED, .least = 20, .most = 56 },
	{ FIELD_HOTTEST, .least = 16, .most = 32 },
	{ FIELD_TOTAL, .least = 7, .most = 7 },
	{ FIELD_HISTORY, .least = 8, .most = WINDOW_INTERVALS },
	{ FIELD_RATE, .least = 6, .most = 6 },
	{ FIELD_LOADER, .least = 10, .most = 15 },
	{ FIELD_SELF, .least = 6, .most = 6 },
	{ FIELD_TYPE, .least = 12, .most = 24 },
};

static const int sortable[] = {
	FIELD_BILL,	FIELD_HOOK, FIELD_TOTAL, FIELD_SELF,   FIELD_RATE,
	FIELD_RUN_TIME, FIELD_ID,   FIELD_NAME,	 FIELD_LOADER,
};

static const struct column *column_of(int field)
{
	static const struct column history = { "HISTORY", .is_left_aligned = true };

	return field == FIELD_HISTORY ? &history : &prog_fields[field];
}

void columns__measure(struct columns *columns, const prog_rows *rows,
		      const struct cost_scale *scale, struct buf *scratch)
{
	for (int field = 0; field < NR_PROG_FIELDS; field++) {
		int *longest = &columns->longest[field];

		*longest = max(*longest, text__width(column_of(field)->title));
		array__for_each(row, rows) {
			int width;

			prog_row__print_field(*row, scale, field, scratch);
			width = text__width(buf__string(scratch));
			*longest = max(*longest, width);
			scratch->len = 0;
		}
	}

	columns->longest[FIELD_BILL] = max(columns->longest[FIELD_BILL], 6);
	columns->longest[FIELD_HISTORY] = columns->live ? WINDOW_INTERVALS : 0;
	if (!scale->counted_seconds)
		columns->longest[FIELD_RATE] = columns->longest[FIELD_RUN_TIME] = 0;
}

/* False if there is no room for it. */
static bool admit(struct columns *columns, size_t rank, int *room)
{
	int field = by_rank[rank].field, width = min(by_rank[rank].least, columns->longest[field]);

	if (field == FIELD_BILL)
		width = columns->longest[field];
	if (columns->widths[field] || !width)
		return true;
	if (width + 1 > *room)
		return false;
	columns->widths[field] = width;
	*room -= width + 1;
	return true;
}

static void share_out(struct columns *columns, int room)
{
	memset(columns->widths, 0, sizeof(columns->widths));
	for (size_t rank = 0; rank < NR_COLUMNS; rank++) {
		if (rank < 2 || by_rank[rank].field == columns->sort_field)
			admit(columns, rank, &room);
	}
	for (size_t rank = 0; rank < NR_COLUMNS && admit(columns, rank, &room);)
		rank++;

	for (int before = 0; room > 0 && room != before;) {
		before = room;
		for (size_t rank = 0; room && rank < NR_COLUMNS; rank++) {
			int field = by_rank[rank].field, *width = &columns->widths[field];

			if (*width && *width < min(by_rank[rank].most, columns->longest[field])) {
				++*width;
				room--;
			}
		}
	}

	columns->gap = room >= NR_COLUMNS ? 2 : 1;
}

static void draw_cell(const struct columns *columns, int field, enum style style, enum style gap,
		      struct pen *pen)
{
	int width = columns->widths[field];

	pen__cell(pen, style, column_of(field)->is_left_aligned ? -width : width);
	pen__fill(pen, gap, columns->gap);
}

void columns__draw_titles(struct columns *columns, struct pen *pen)
{
	/* The first column of the screen is for marks, and the last cell needs no gap. */
	share_out(columns, pen->width);
	pen__fill(pen, STYLE_BAR, 1);

	for (size_t i = 0; i < NR_COLUMNS; i++) {
		int field = left_to_right[i];

		if (!columns->widths[field])
			continue;
		buf__puts(pen->text, column_of(field)->title);
		draw_cell(columns, field, field == columns->sort_field ? STYLE_BAR_MARK : STYLE_BAR,
			  STYLE_BAR, pen);
	}
	pen__end_line(pen, STYLE_BAR);
}

static void print_graph(const struct cost_history *history, int width, struct pen *pen)
{
	static const char *const blocks[GRAPH_LEVELS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const plain[GRAPH_LEVELS] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	const float *shares = history->shares + WINDOW_INTERVALS - width;
	double peak = LEAST_PEAK;

	for (int i = 0; i < width; i++)
		peak = max(peak, shares[i]);

	/* The top level is left out, so that the graphs of two rows never touch. */
	for (int i = 0; i < width; i++) {
		int level = lround(shares[i] / peak * (GRAPH_LEVELS - 2));

		buf__puts(pen->text,
			  shares[i] ? pen__symbol(pen, blocks[level], plain[level]) : " ");
	}
}

static enum style style_of(const struct prog_row *row, int field)
{
	if (field == FIELD_HISTORY)
		return STYLE_ACCENT;
	if (row->is_idle || (field == FIELD_HOTTEST && !row->hottest.source.line))
		return STYLE_DIM;
	if (field == FIELD_BILL || field == FIELD_HOOK)
		return style__of_share(field == FIELD_BILL ? prog_row__bill(row) : row->hook_share);
	if (field == FIELD_TOTAL || field == FIELD_SELF)
		return style__of_share(field == FIELD_TOTAL ? row->total_share : row->self_share);
	return field == FIELD_NAME ? STYLE_BOLD : STYLE_PLAIN;
}

void columns__draw_row(const struct columns *columns, const struct prog_row *row,
		       const struct cost_scale *scale, struct pen *pen)
{
	const struct live *live = columns->live;
	const struct cost_history *history = live ? live__history(live, row) : NULL;
	enum prog_age age = live ? window__age(live->window, row->id) : PROG_IS_SETTLED;

	if (row->troubled_maps.nr && age != PROG_IS_GONE)
		pen__puts(pen, STYLE_HOT, "!");
	else if (age == PROG_IS_NEW)
		pen__puts(pen, STYLE_WARM, "+");
	else
		pen__puts(pen, STYLE_HOT, age == PROG_IS_GONE ? "x" : " ");

	for (size_t i = 0; i < NR_COLUMNS; i++) {
		int field = left_to_right[i];

		if (!columns->widths[field])
			continue;
		if (field == FIELD_HISTORY && history)
			print_graph(history, columns->widths[field], pen);
		else if (field == FIELD_ATTACHED && age == PROG_IS_GONE)
			buf__puts(pen->text, "(unloaded)");
		else if (field != FIELD_HISTORY)
			prog_row__print_field(row, scale, field, pen->text);
		if (field == FIELD_NAME || (field == FIELD_HOTTEST && row->hottest.source.line))
			pen__abridge(pen, columns->widths[field]);
		draw_cell(columns, field, style_of(row, field), STYLE_PLAIN, pen);
	}
}

const char *columns__sort_by_next(struct columns *columns, int step)
{
	size_t at = 0, nr = ARRAY_SIZE(sortable);

	while (at + 1 < nr && sortable[at] != columns->sort_field)
		at++;
	for (size_t tries = 0; tries < nr; tries++) {
		at = (at + nr + step) % nr;
		if (columns->longest[sortable[at]])
			break;
	}
	columns->sort_field = sortable[at];
	return column_of(sortable[at])->title;
}

/* The larger first, and the unknown last. */
static int compare_figures(double a, double b)
{
	return compare(isnan(b) ? -1 : b, isnan(a) ? -1 : a);
}

/* Rows without one go last. */
static int compare_texts(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : compare(!a, !b);
}

static int compare_by(int field, const struct prog_row *a, const struct prog_row *b)
{
	switch (field) {
	case FIELD_HOOK:
		return compare_figures(a->hook_share, b->hook_share);
	case FIELD_TOTAL:
		return compare_figures(a->total_share, b->total_share);
	case FIELD_SELF:
		return compare(b->self.period, a->self.period);
	case FIELD_RATE:
		return compare(b->runs.runs, a->runs.runs);
	case FIELD_RUN_TIME:
		return compare_figures(prog_row__nsec_per_run(a), prog_row__nsec_per_run(b));
	case FIELD_ID:
		return compare(a->id, b->id);
	case FIELD_NAME:
		return compare_texts(a->name, b->name);
	case FIELD_LOADER:
		return compare_texts(a->owner ? a->owner->comm : NULL,
				     b->owner ? b->owner->comm : NULL);
	default:
		return 0;
	}
}

static int compare_rows(const void *left, const void *right, void *field)
{
	struct prog_row *const *a = left, *const *b = right;

	return compare_by(*(int *)field, *a, *b) ?: prog_rows__compare(a, b);
}

void columns__sort(const struct columns *columns, prog_rows *rows)
{
	if (rows->nr)
		qsort_r(rows->items, rows->nr, sizeof(*rows->items), compare_rows,
			&(int){ columns->sort_field });
}
