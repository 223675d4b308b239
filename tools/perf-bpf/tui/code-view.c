// SPDX-License-Identifier: GPL-2.0-only
/* One function's source lines, bytecode or JIT code, with their shares of its samples. */
#include "analysis/annotate/listing.h"
#include "output/progs/progs.h"
#include "tui/views.h"
#include "base/text.h"

#define FIGURE_WIDTH 6

struct code_view {
	struct view view;
	struct snapshot *snapshot;
	struct live *live;
	const struct bpf_function *function;
	enum listing_view shows;

	struct annotation annotation;
	struct listing listing;
	size_t indent; /* that all its source lines share */
};

static struct code_view *of(const struct view *view)
{
	return (struct code_view *)view;
}

static const struct listing_row *row_at(const struct code_view *code, size_t index)
{
	return index < code->listing.rows.nr ? &code->listing.rows.items[index] : NULL;
}

static int list(struct code_view *code)
{
	struct listing *listing = &code->listing;
	int err;

	listing__deinit(listing);
	if (code->shows == VIEW_SOURCE)
		err = listing__add_source(listing, &code->annotation, false, DEFAULT_CONTEXT);
	else
		err = listing__add_code(listing, &code->annotation, code->shows);
	code->view.nr_rows = listing->rows.nr;
	code->indent = listing__indent(listing);
	return err;
}

static int show(struct code_view *code, struct snapshot *snapshot,
		const struct bpf_function *function)
{
	annotation__deinit(&code->annotation);
	snapshot__hold(&code->snapshot, snapshot);
	code->function = function;
	return annotation__init(&code->annotation, &snapshot->annotator, function) ?: list(code);
}

/* Rows of calls come and go between source lines, so the cursor is put back on its line. */
static void return_to_line(struct code_view *code, u32 line, u64 file)
{
	for (size_t i = 0; i < code->view.nr_rows; i++) {
		const struct listing_row *row = row_at(code, i);

		if (!listing_row__is_under_line(row) && row->line == line &&
		    hash_string(row->file) == file) {
			code->view.cursor = i;
			return;
		}
	}
}

static int update(struct view *view)
{
	struct code_view *code = of(view);
	const struct listing_row *row = row_at(code, view->cursor);
	bool is_on_line = row && (row->kind == ROW_LINE || row->kind == ROW_CONTEXT);
	u64 file = is_on_line ? hash_string(row->file) : 0;
	u32 line = is_on_line ? row->line : 0, id = code->function->prog_id;
	const struct bpf_function *function;
	struct snapshot *snapshot;
	int err;

	if (!code->live || window__age(code->live->window, id) == PROG_IS_GONE)
		return 0;
	err = live__whole(code->live, id, &snapshot);
	if (err || snapshot == code->snapshot)
		return err;
	if (!snapshot__annotator(snapshot))
		return -ENOMEM;

	function = annotator__find(&snapshot->annotator, id, code->function->index);
	err = function ? show(code, snapshot, function) : 0;
	if (!err && is_on_line)
		return_to_line(code, line, file);
	return err;
}

static void draw_head(struct view *view, struct pen *pen)
{
	static const char *const titles[] = {
		[VIEW_SOURCE] = "SOURCE",
		[VIEW_JIT] = "JIT CODE",
		[VIEW_BYTECODE] = "BYTECODE",
		[VIEW_ALL] = "BYTECODE AND JIT CODE",
	};
	const struct code_view *code = of(view);
	const struct bpf_function *function = code->function;
	struct buf title __autobuf = {};

	buf__printf(&title, "%s  (%s, id %u)  %s  %llu samples", function->name,
		    bpf_function__type(function).text, function->prog_id,
		    base_name(code->annotation.file), function->heat.total.samples);
	draw_title(pen, code->live, buf__string(&title));

	pen__printf(pen, STYLE_BAR, " %*s %*s  %s  (%% of this function)", FIGURE_WIDTH, "TOTAL",
		    FIGURE_WIDTH, "SELF", titles[code->shows]);
	pen__end_line(pen, STYLE_BAR);
	if (!view->nr_rows)
		pen__puts(pen, STYLE_DIM,
			  " The recording has none of this; v shows something else.");
}

static double share_of(const struct code_view *code, struct cost cost)
{
	return cost.period ? (double)cost.period / (double)code->function->heat.total.period : 0;
}

static void draw_figure(const struct code_view *code, struct cost cost, struct pen *pen)
{
	if (cost.samples)
		share__print(share_of(code, cost), 0, pen->text);
	pen__cell(pen, style__of_share(share_of(code, cost)), FIGURE_WIDTH + 1);
}

static void draw_line(const struct code_view *code, const struct listing_row *row, struct pen *pen)
{
	const char *text = skip_indent(listing_row__source(row));
	bool is_dim = row->kind == ROW_CONTEXT || !*row->file;
	enum style style = row->kind == ROW_BLOCK ? STYLE_ACCENT : STYLE_PLAIN;

	if (*row->file && !streq(row->file, code->annotation.file))
		pen__printf(pen, STYLE_ACCENT, "%s:%s  ", base_name(row->file),
			    line_number(row->line).text);
	else if (*row->file)
		pen__printf(pen, is_dim ? STYLE_DIM : STYLE_ACCENT, "%4s  ",
			    line_number(row->line).text);

	if (row->kind != ROW_BLOCK && row->line && *text)
		pen__fill(pen, STYLE_PLAIN, indent_of(row->text) - code->indent);
	pen__puts(pen, is_dim ? STYLE_DIM : style, text);
}

static void draw_insn(const struct code_view *code, const struct listing_row *row, struct pen *pen)
{
	double share = share_of(code, row->heat.total);

	if (row->insn->label)
		buf__printf(pen->text, ".L%u:", row->insn->label);
	pen__cell(pen, STYLE_BOLD, -6);
	pen__printf(pen, STYLE_DIM, row->kind == ROW_INSN ? "%4x: " : "%4u> ", row->insn->offset);
	pen__puts(pen, style__of_share(share), row->text);
}

static void draw_row(struct view *view, size_t index, struct pen *pen)
{
	const struct code_view *code = of(view);
	const struct listing_row *row = row_at(code, index);
	struct heat heat = listing_row__shown_heat(row);

	draw_figure(code, heat.total, pen);
	draw_figure(code, heat.self, pen);
	pen__fill(pen, STYLE_PLAIN, 2);

	if (row->kind == ROW_CALL || row->kind == ROW_CALLEE)
		pen__printf(pen, STYLE_DIM, "%*s%s %s", 8 + 2 * (int)row->depth, "",
			    pen__symbol(pen, "└", "`-"), row->text);
	else if (row->kind == ROW_STAGE)
		pen__printf(pen, STYLE_DIM, "        from %s", row->text);
	else if (row->kind == ROW_INLINED)
		pen__printf(pen, STYLE_ACCENT, "in %s", row->text);
	else if (row->kind == ROW_GAP)
		pen__puts(pen, STYLE_DIM, " ...");
	else if (row->insn)
		draw_insn(code, row, pen);
	else
		draw_line(code, row, pen);
	if (row->map)
		pen__printf(pen, STYLE_DIM, " (map %s)", row->map);
}

static u64 heat_of(const struct listing_row *row)
{
	return row->kind == ROW_LINE || row->insn ? row->heat.total.period : 0;
}

/* With a @file, only among the rows of that line. */
static void jump_to_hottest(struct code_view *code, const char *file, u32 line)
{
	const struct listing_row *best = NULL;

	array__for_each(row, &code->listing.rows) {
		if ((!file || (row->line == line && streq(row->file ?: "", file))) &&
		    (!best || heat_of(row) > heat_of(best)))
			best = row;
	}
	view__jump(&code->view, best ? best - code->listing.rows.items : 0);
}

/* Ties go by position, so that stepping visits every sampled row once. */
static bool is_cooler(const struct listing_row *a, const struct listing_row *b)
{
	return heat_of(a) < heat_of(b) || (heat_of(a) == heat_of(b) && a > b);
}

static int next_hottest(struct browser *browser __unused_arg, struct view *view)
{
	struct code_view *code = of(view);
	const struct listing_row *from = row_at(code, view->cursor), *best = NULL;

	array__for_each(row, &code->listing.rows) {
		if (heat_of(row) && is_cooler(row, from) && (!best || is_cooler(best, row)))
			best = row;
	}
	if (best)
		view__jump(view, best - code->listing.rows.items);
	else
		jump_to_hottest(code, NULL, 0);
	return 0;
}

static int hottest(struct browser *browser __unused_arg, struct view *view)
{
	jump_to_hottest(of(view), NULL, 0);
	return 0;
}

static int next_view(struct browser *browser __unused_arg, struct view *view)
{
	struct code_view *code = of(view);
	const struct listing_row *row = row_at(code, view->cursor);
	struct listing_row at = row ? *row : (struct listing_row){};
	int err;

	code->shows = (code->shows + 1) & VIEW_ALL;
	err = list(code);
	jump_to_hottest(code, at.file, at.line);
	return err;
}

static const struct view_ops ops;

static int open_view(struct browser *browser, struct snapshot *snapshot, struct live *live,
		     const struct code_target *target, const struct listing_row *at)
{
	struct code_view *code = calloc(1, sizeof(*code));
	const struct annotated_line *line;
	int err;

	if (!code)
		return -ENOMEM;
	code->view.ops = &ops;
	code->live = live;
	code->shows = VIEW_JIT;
	if (target->shows_source && prog__count(target->function->prog, PROG_LINE_INFO))
		code->shows = VIEW_SOURCE;

	err = show(code, snapshot, target->function);
	if (err) {
		ops.destroy(&code->view);
		return err;
	}

	line = target->frame ? annotation__line_of(&code->annotation, target->frame) : NULL;
	if (at)
		jump_to_hottest(code, at->file, at->line);
	else
		jump_to_hottest(code, line ? line->file : NULL, line ? line->line : 0);
	return browser__push(browser, &code->view);
}

int code_view__open(struct browser *browser, struct snapshot *snapshot, struct live *live,
		    const struct code_target *target)
{
	if (!target->function || !target->function->prog)
		return browser__say(browser,
				    "The recording has this program's name but not its code.");
	return open_view(browser, snapshot, live, target, NULL);
}

static int open_row(struct browser *browser, struct view *view)
{
	struct code_view *code = of(view);
	const struct listing_row *row = row_at(code, view->cursor);
	struct code_target target = { code->function };

	if (row && row->subprog) {
		target.function = annotator__find(&code->snapshot->annotator,
						  code->function->prog_id, row->subprog);
		target.shows_source = code->shows == VIEW_SOURCE;
		return code_view__open(browser, code->snapshot, code->live, &target);
	}
	if (!row || code->shows != VIEW_SOURCE)
		return 0;
	return open_view(browser, code->snapshot, code->live, &target, row);
}

static void destroy(struct view *view)
{
	listing__deinit(&of(view)->listing);
	annotation__deinit(&of(view)->annotation);
	snapshot__release(&of(view)->snapshot);
	free(view);
}

static const struct action actions[] = {
	{ "\r", "open", "a line's instructions, or the subprogram that is called", open_row },
	{ "\t", "next hottest", "go to the next hottest place", next_hottest },
	{ "H", NULL, "go to the hottest", hottest },
	{ "vs", "view", "show source, JIT code, bytecode or both of those, in turn", next_view },
	{},
};

static const struct view_ops ops = {
	.actions = actions,
	.draw_head = draw_head,
	.draw_row = draw_row,
	.update = update,
	.destroy = destroy,
};
