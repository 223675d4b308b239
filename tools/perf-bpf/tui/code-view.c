// SPDX-License-Identifier: GPL-2.0-only
/* One function's source lines, bytecode or machine code, with their shares of its samples. */
#include "analysis/annotate/listing.h"
#include "output/progs/progs.h"
#include "tui/views.h"
#include "base/text.h"

#define FIGURE_WIDTH 6

struct code_view {
	struct view view;
	struct snapshot *snapshot;
	struct live *live;
	const struct function *function;
	enum listing_view shows;
	u32 prog_id; /* its own, or that of the program from which we came to it */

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

static int show(struct code_view *code, struct snapshot *snapshot, const struct function *function)
{
	annotation__deinit(&code->annotation);
	snapshot__hold(&code->snapshot, snapshot);
	code->function = function;
	return annotation__init(&code->annotation, &snapshot->annotator, function) ?: list(code);
}

/* Tells a row from all others, in this listing and in one of newer data. */
struct row_key {
	u64 line, row;
};

static struct row_key key_of(const struct listing_row *row)
{
	u64 line = hash_mix(hash_string(row->file), row->line);

	if (row->insn)
		return (struct row_key){ .row = hash_mix(hash_u64(row->kind), row->insn->offset) };
	if (listing_row__is_under_line(row))
		return (struct row_key){ line, hash_mix(line + row->kind, hash_string(row->text)) };
	return row->kind == ROW_LINE || row->kind == ROW_CONTEXT ? (struct row_key){ line, line } :
								   (struct row_key){};
}

/* Rows come and go with the samples, so the cursor is put back on its row, or else on its line. */
static void return_to(struct code_view *code, struct row_key key)
{
	struct view *view = &code->view;
	size_t from_top = view->cursor - min(view->top, view->cursor);

	for (size_t i = 0; key.row && i < view->nr_rows; i++) {
		u64 row = key_of(row_at(code, i)).row;

		if (row == key.row || (key.line && row == key.line))
			view->cursor = i;
		if (row == key.row)
			break;
	}
	view->top = view->cursor - min(view->cursor, from_top);
}

/* In top, the only native functions are the kernel's. */
static int find_again(struct annotator *annotator, const struct function *old,
		      const struct function **function)
{
	if (function__is_native(old))
		return annotator__native_at(annotator,
					    annotator__kernel_place(annotator, old->start.addr),
					    function);
	*function = annotator__find(annotator, old->prog_id, old->index);
	return 0;
}

static int update(struct view *view)
{
	struct code_view *code = of(view);
	const struct listing_row *row = row_at(code, view->cursor);
	struct row_key key = row ? key_of(row) : (struct row_key){};
	const struct function *function;
	struct snapshot *snapshot;
	int err;

	if (!code->live || window__age(code->live->window, code->prog_id) == PROG_IS_GONE)
		return 0;
	err = live__whole(code->live, code->prog_id, &snapshot);
	if (err || snapshot == code->snapshot)
		return err;
	if (!snapshot__annotator(snapshot) ||
	    find_again(&snapshot->annotator, code->function, &function))
		return -ENOMEM;

	err = function ? show(code, snapshot, function) : 0;
	if (!err)
		return_to(code, key);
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
	const struct function *function = code->function;
	struct buf title __autobuf = {};

	if (function__is_native(function))
		buf__printf(&title, "%s  (%s)", function->name, function->object);
	else
		buf__printf(&title, "%s  (%s, id %u)", function->name,
			    function__type(function).text, function->prog_id);
	buf__printf(&title, "  %s  %llu samples", base_name(code->annotation.file),
		    function->heat.total.samples);
	draw_title(pen, live__is_paused(code->live), buf__string(&title));

	pen__printf(pen, STYLE_BAR, " %*s %*s  %s  (%% of this function)", FIGURE_WIDTH, "TOTAL",
		    FIGURE_WIDTH, "SELF",
		    function__is_native(function) && code->shows ? "CODE" : titles[code->shows]);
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

	if (*row->file && (!streq(row->file, code->annotation.file) ||
			   (code->annotation.bytes && !*text && row->kind != ROW_CONTEXT)))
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

	code->shows = (code->shows + 1) &
		      (function__is_native(code->function) ? VIEW_JIT : VIEW_ALL);
	err = list(code);
	jump_to_hottest(code, at.file, at.line);
	return err;
}

/* Numbers of lines, without their text, say less than the instructions do. */
static bool has_source(const struct annotation *annotation)
{
	if (annotation->function->prog)
		return prog__count(annotation->function->prog, PROG_LINE_INFO);
	return annotation->lines.nr && annotation->lines.items[0].source;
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
	code->prog_id = target->function->prog_id ?: target->caller_id;
	code->shows = VIEW_JIT;

	err = show(code, snapshot, target->function);
	if (!err && target->shows_source && has_source(&code->annotation)) {
		code->shows = VIEW_SOURCE;
		err = list(code);
	}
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

static int open_native(struct browser *browser, struct snapshot *snapshot, struct live *live,
		       const struct code_target *target)
{
	struct buf why __autobuf = {};
	struct function_code code;

	if (annotator__read_code(&snapshot->annotator, target->function, &code))
		return -ENOMEM;
	if (code.bytes)
		return open_view(browser, snapshot, live, target, NULL);

	if (live)
		return browser__say(browser,
				    "No code for %s: run top as root where there is a /proc/kcore, or with --vmlinux.",
				    target->function->name);
	function__explain_no_code(target->function, &why);
	return why.err ?: browser__say(browser, "N%s.", buf__string(&why) + 1);
}

int code_view__open(struct browser *browser, struct snapshot *snapshot, struct live *live,
		    const struct code_target *target)
{
	if (target->function && function__is_native(target->function))
		return open_native(browser, snapshot, live, target);
	if (!target->function || !target->function->prog)
		return browser__say(browser,
				    "The recording has this program's name but not its code.");
	return open_view(browser, snapshot, live, target, NULL);
}

static bool is_call(const struct listing_row *row)
{
	const struct annotated_insn *insn = row->insn;

	if (insn)
		return insn->is_call || insn->subprog || insn->target.at.dso || insn->target.name;
	return row->kind == ROW_CALL || row->kind == ROW_CALLEE;
}

/* Sets @function to NULL if neither the code nor a sample tells. */
static int find_callee(struct code_view *code, const struct listing_row *row,
		       const struct function **function)
{
	struct annotator *annotator = &code->snapshot->annotator;
	const struct annotated_call *made = row->made;
	const struct annotated_insn *insn = made ? made->insn : row->insn;

	*function = NULL;
	if (row->subprog) {
		*function = annotator__find(annotator, code->function->prog_id, row->subprog);
		return 0;
	}
	if (row->kind == ROW_CALLEE)
		return annotator__resolve(annotator, code->function, row->text, function);
	if (annotator__list_natives(annotator))
		return -ENOMEM;

	/* A call through a pointer has a row for each function that it reached. */
	if (made && made->callee &&
	    (!insn || !insn->is_call || streq(row->text, made->callee->place.symbol ?: ""))) {
		*function = annotator__function(annotator, made->callee);
		return 0;
	}
	return insn ? annotation__follow(&code->annotation, annotator, insn, function) : 0;
}

static int open_row(struct browser *browser, struct view *view)
{
	struct code_view *code = of(view);
	const struct listing_row *row = row_at(code, view->cursor);
	struct code_target target = { code->function, .caller_id = code->prog_id };

	if (row && is_call(row)) {
		if (find_callee(code, row, &target.function))
			return -ENOMEM;
		if (!target.function)
			return browser__say(browser,
					    "Neither the code nor a sample names a function that this leads to.");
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
	{ "\r", "open", "a line's instructions, or the function that is called", open_row },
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
