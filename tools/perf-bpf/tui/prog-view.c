// SPDX-License-Identifier: GPL-2.0-only
/* One program: its facts, and its stages, functions, helpers, maps and lines by cost. */
#include "output/progs/outline.h"
#include "output/progs/progs.h"
#include "tui/views.h"

struct prog_view {
	struct view view;
	struct snapshot *snapshot;
	struct live *live;
	struct prog_row *row;
	struct outline outline;
	bool is_gone; /* from top's window, so this is the last that was seen of it */
};

static struct prog_view *of(const struct view *view)
{
	return (struct prog_view *)view;
}

/* The title is not among the view's rows. */
static const struct outline_row *row_at(const struct view *view, size_t index)
{
	return &of(view)->outline.rows.items[index + 1];
}

static bool can_select(const struct view *view, size_t index)
{
	return row_at(view, index)->kind > OUTLINE_HEADING;
}

static u64 row_key(const struct view *view, size_t index)
{
	return hash_mix(hash_string(row_at(view, index)->text), row_at(view, index)->kind);
}

static int follow_live(struct prog_view *prog)
{
	struct snapshot *snapshot;
	struct prog_row *row;
	int err = live__whole(prog->live, prog->row->id, &snapshot);

	row = err ? NULL : prog_table__find(&snapshot->table, prog->row->id);
	prog->is_gone = !row || window__age(prog->live->window, row->id) == PROG_IS_GONE;

	/*
	 * Stop updating once the program is unloaded, or its samples would age out while the user
	 * is reading.
	 */
	if (!prog->is_gone) {
		snapshot__hold(&prog->snapshot, snapshot);
		prog->row = row;
	}
	return err;
}

/* A function can have several rows, as a stage or under lines, so the nearest is taken. */
static void return_to_row(struct view *view, u64 key)
{
	size_t before = view->cursor, least = SIZE_MAX;

	for (size_t i = 0; i < view->nr_rows; i++) {
		size_t distance = max(i, before) - min(i, before);

		if (distance < least && row_key(view, i) == key) {
			least = distance;
			view->cursor = i;
		}
	}
}

static int update(struct view *view)
{
	struct prog_detail detail __cleanup(prog_detail__deinit) = {};
	u64 key = view->cursor < view->nr_rows ? row_key(view, view->cursor) : 0;
	struct prog_view *prog = of(view);
	int err = prog->live ? follow_live(prog) : 0;

	view->nr_rows = 0;
	outline__deinit(&prog->outline);
	err = err ?: prog_detail__init(&detail, &prog->snapshot->table, prog->row);
	err = err ?: outline__init(&prog->outline, &detail, &prog->snapshot->table.scale, true);
	if (err)
		return err;

	view->nr_rows = prog->outline.rows.nr - 1;
	return_to_row(view, key);
	return 0;
}

static void draw_head(struct view *view, struct pen *pen)
{
	const struct prog_view *prog = of(view);
	const struct cost_scale *scale = &prog->snapshot->table.scale;

	draw_title(pen, live__is_paused(prog->live), prog->outline.rows.items[0].text);

	buf__putc(pen->text, ' ');
	prog_row__print_field(prog->row, scale, FIELD_BILL, pen->text);
	buf__printf(pen->text, " of %s over %s%.1f s, %llu samples",
		    scale->is_time ? "a CPU" : "all samples",
		    prog->live && !prog->is_gone ? "the last " : "", scale->seconds,
		    prog->row->total.samples + prog->row->hook.samples);
	if (prog->is_gone)
		buf__puts(pen->text, "; it has been unloaded");
	else if (prog->row->source >= COST_UNSEEN)
		buf__puts(pen->text, "; sampling cannot see it");
	pen__flush(pen, STYLE_BAR);
	pen__end_line(pen, STYLE_BAR);
}

static void draw_row(struct view *view, size_t index, struct pen *pen)
{
	const struct outline *outline = &of(view)->outline;
	const struct outline_row *row = row_at(view, index);
	bool is_heading = row->kind == OUTLINE_HEADING || row->kind == OUTLINE_BILL_HEADING;

	outline__print_figures(outline, row, pen->text);
	pen__flush(pen, is_heading ? STYLE_ACCENT : style__of_share(outline__share(outline, row)));
	pen__puts(pen, is_heading ? STYLE_ACCENT : STYLE_PLAIN, row->text);
}

static int open_code(struct browser *browser, struct view *view, bool wants_insns)
{
	struct prog_view *prog = of(view);
	struct annotator *annotator = snapshot__annotator(prog->snapshot);
	const struct outline_row *row;
	struct code_target target;

	if (!annotator)
		return -ENOMEM;
	if (view->cursor >= view->nr_rows || !can_select(view, view->cursor))
		return 0;

	row = row_at(view, view->cursor);
	if (row->kind == OUTLINE_MAP && !row->frame)
		return browser__say(browser, "No sample was in a call on this map.");
	target = (struct code_target){
		.function = annotator__find(annotator, prog->row->id, row->func),
		.frame = row->frame,
		.shows_source = row->kind == OUTLINE_FUNCTION && !wants_insns,
	};
	return code_view__open(browser, prog->snapshot, prog->live, &target);
}

static int open_row(struct browser *browser, struct view *view)
{
	return open_code(browser, view, false);
}

static int annotate(struct browser *browser, struct view *view)
{
	return open_code(browser, view, true);
}

static int next_section(struct browser *browser __unused_arg, struct view *view)
{
	for (size_t i = 1; i <= view->nr_rows; i++) {
		size_t at = (view->cursor + i) % view->nr_rows;

		if (row_at(view, at)->kind == OUTLINE_HEADING) {
			view->cursor = at + 1;
			view->top = min(view->top, at);
			break;
		}
	}
	return 0;
}

static void destroy(struct view *view)
{
	outline__deinit(&of(view)->outline);
	snapshot__release(&of(view)->snapshot);
	free(view);
}

static const struct action actions[] = {
	{ "\r", "open", "a function's lines, or the instructions of a line or a call", open_row },
	{ "a", "annotate", "the instructions, whatever is selected", annotate },
	{ "\t", "next part", "go to the next part: stages, functions, helpers, maps, lines",
	  next_section },
	{},
};

static const struct view_ops ops = {
	.actions = actions,
	.draw_head = draw_head,
	.draw_row = draw_row,
	.update = update,
	.can_select = can_select,
	.destroy = destroy,
};

struct view *prog_view__new(struct snapshot *snapshot, struct live *live, struct prog_row *row)
{
	struct prog_view *prog = malloc(sizeof(*prog));

	if (!prog)
		return NULL;
	*prog = (struct prog_view){ .view.ops = &ops, .live = live, .row = row };
	snapshot__hold(&prog->snapshot, snapshot);
	return &prog->view;
}
