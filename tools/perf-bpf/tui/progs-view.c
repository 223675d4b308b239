// SPDX-License-Identifier: GPL-2.0-only
/* The table of programs, which is top's first view. */
#include "tui/progs-columns.h"
#include "tui/views.h"

struct progs_view {
	struct view view;
	struct snapshot *snapshot; /* NULL until top has its first */
	struct live *live;
	bool shows_idle;
	prog_rows rows;
	struct columns columns;
	struct buf text;
};

static struct progs_view *of(struct view *view)
{
	return (struct progs_view *)view;
}

static struct prog_row *selected(struct view *view)
{
	return view->cursor < view->nr_rows ? of(view)->rows.items[view->cursor] : NULL;
}

/*
 * Keep a program that has just gone idle until its history is empty, so that rows do not flicker.
 */
static bool is_of_interest(const struct progs_view *progs, const struct prog_row *row)
{
	const struct live *live = progs->live;

	if (!row->is_idle || progs->shows_idle || (live && live->progs.selectors->words.nr))
		return true;
	if (!live || row->is_ours)
		return false;

	/*
	 * Do not announce a program that never ran and was never attached: loaders use those to
	 * probe the kernel.
	 */
	return live__history(live, row) ||
	       (row->attached.nr && window__age(live->window, row->id) != PROG_IS_SETTLED);
}

static bool matches(struct progs_view *progs, const struct prog_row *row)
{
	struct buf *text = &progs->text;

	if (!*progs->view.filter)
		return true;

	text->len = 0;
	for (int field = FIELD_ID; field < NR_PROG_FIELDS; field++) {
		prog_row__print_field(row, &progs->snapshot->table.scale, field, text);
		buf__putc(text, '\n');
	}
	array__for_each(point, &row->attached)
		buf__printf(text, "%s\n", *point);
	buf__puts(text, row->tag ?: "");
	return view__matches(&progs->view, buf__string(text));
}

static int update(struct view *view)
{
	struct progs_view *progs = of(view);

	/* The cursor follows its program, unless it is at the top, where it follows the costliest. */
	u64 key = view->cursor && selected(view) ? prog_row__key(selected(view)) : 0;

	if (progs->live)
		snapshot__hold(&progs->snapshot, progs->live->latest);
	if (!progs->snapshot)
		return 0;

	view->nr_rows = progs->rows.nr = 0;
	array__for_each(row, &progs->snapshot->table.rows) {
		if (is_of_interest(progs, *row) && matches(progs, *row) &&
		    array__push(&progs->rows, *row))
			return -ENOMEM;
	}
	view->nr_rows = progs->rows.nr;

	progs->text.len = 0;
	columns__measure(&progs->columns, &progs->rows, &progs->snapshot->table.scale,
			 &progs->text);
	columns__sort(&progs->columns, &progs->rows);
	for (size_t i = 0; i < progs->rows.nr; i++) {
		if (prog_row__key(progs->rows.items[i]) == key)
			view->cursor = i;
	}
	return progs->text.err;
}

static void draw_head(struct view *view, struct pen *pen)
{
	struct progs_view *progs = of(view);
	struct buf *text = &progs->text;

	if (!progs->snapshot) {
		draw_title(pen, live__is_paused(progs->live), "Sampling...");
		return;
	}

	text->len = 0;
	progs__print_sum(&progs->snapshot->table, text);
	text->len -= !!text->len;
	if (progs->live)
		buf__printf(text, ", %u loaded", window__nr_progs(progs->live->window));
	draw_title(pen, live__is_paused(progs->live), buf__string(text));

	pen->x = -view->shift;
	columns__draw_titles(&progs->columns, pen);
	if (view->nr_rows)
		return;

	if (*view->filter)
		pen__puts(pen, STYLE_DIM, " No program matches; Esc drops the filter.");
	else if (progs->live && progs->live->progs.selectors->words.nr)
		pen__puts(pen, STYLE_DIM, " No program that --prog names is loaded.");
	else if (progs->shows_idle)
		pen__puts(pen, STYLE_DIM, " No BPF program is loaded.");
	else
		pen__puts(pen, STYLE_DIM, " No BPF program is running; i shows the idle ones.");
}

static void draw_row(struct view *view, size_t index, struct pen *pen)
{
	struct progs_view *progs = of(view);

	columns__draw_row(&progs->columns, progs->rows.items[index], &progs->snapshot->table.scale,
			  pen);
}

static void draw_field(const struct progs_view *progs, const struct prog_row *row, int field,
		       const char *before, const char *after, struct pen *pen)
{
	pen__puts(pen, STYLE_DIM, before);
	prog_row__print_field(row, &progs->snapshot->table.scale, field, pen->text);
	pen__flush(pen, STYLE_PLAIN);
	pen__puts(pen, STYLE_DIM, after);
}

/* The selected row in full, since a narrow screen cuts and drops columns. */
static void draw_foot(struct view *view, struct pen *pen)
{
	const struct progs_view *progs = of(view);
	const struct prog_row *row = selected(view);
	const char *stats_fix = progs->live ? LIVE_STATS_FIX : RECORDED_STATS_FIX;

	if (!row)
		return;

	pen__printf(pen, STYLE_BOLD, " %s", row->name ?: "(no name)");
	draw_field(progs, row, FIELD_TYPE, "  ", "", pen);
	if (row->attached.nr)
		draw_field(progs, row, FIELD_ATTACHED, " on ", "", pen);
	if (row->owner) {
		draw_field(progs, row, FIELD_LOADER,
			   row->owner->is_loader ? ", loaded by " : ", held by ", "", pen);
		pen__printf(pen, STYLE_DIM, " (pid %u)", row->owner->pid);
	}
	pen__end_line(pen, STYLE_PLAIN);

	if (row->troubled_maps.nr) {
		buf__printf(pen->text, " ! map %s: ", row->troubled_maps.items[0]->name);
		map_health__print(&row->troubled_maps.items[0]->health, pen->text);
		pen__flush(pen, STYLE_BOLD);
		return;
	}

	buf__puts(pen->text, " % of ");
	cost_scale__print_base(&progs->snapshot->table.scale, pen->text);
	buf__putc(pen->text, ';');
	pen__flush(pen, STYLE_DIM);
	if (!isnan(prog_row__nsec_per_run(row)))
		draw_field(progs, row, FIELD_RUN_TIME, " ", " ns a run ", pen);
	if (row->source == COST_UNSEEN)
		pen__puts(pen, STYLE_DIM, " * " UNSEEN_NOTE);
	else if (row->source == COST_UNMEASURABLE)
		pen__printf(pen, STYLE_DIM, " ? " UNMEASURABLE_NOTE "; %s",
			    unmeasurable__advice(&progs->snapshot->table, stats_fix));
	if (row->source < COST_UNSEEN && row->hottest.source.line) {
		draw_field(progs, row, FIELD_HOTTEST, " ", "  ", pen);
		pen__puts(pen, STYLE_PLAIN, skip_indent(row->hottest.source.text));
	}
}

/* One interval has too few samples for lines, so those are of the whole window. */
static int find_in_detail(struct progs_view *progs, struct snapshot **snapshot,
			  struct prog_row **row)
{
	int err;

	*snapshot = progs->snapshot;
	if (!progs->live)
		return 0;
	err = live__whole(progs->live, (*row)->id, snapshot);
	*row = err ? NULL : prog_table__find(&(*snapshot)->table, (*row)->id);
	return err;
}

static int open_row(struct browser *browser, struct view *view, bool wants_code)
{
	struct prog_row *row = selected(view);
	struct code_target target = {};
	struct annotator *annotator;
	struct snapshot *snapshot;
	int err;

	if (!row)
		return 0;
	if (row->is_overhead)
		return browser__say(browser, "This is the kernel's %s, not a program.", row->type);
	err = find_in_detail(of(view), &snapshot, &row);
	if (err || !row)
		return err ?: browser__say(browser, "Nothing more is known of this program.");
	if (!wants_code)
		return browser__push(browser, prog_view__new(snapshot, of(view)->live, row));

	annotator = snapshot__annotator(snapshot);
	if (!annotator)
		return -ENOMEM;
	target.frame = row->hottest.frame;
	if (target.frame)
		target.function = annotator__function(annotator, target.frame);
	else
		target.function = annotator__find(annotator, row->id, 0);
	return code_view__open(browser, snapshot, of(view)->live, &target);
}

static int open_program(struct browser *browser, struct view *view)
{
	return open_row(browser, view, false);
}

static int annotate(struct browser *browser, struct view *view)
{
	return open_row(browser, view, true);
}

static int sort(struct browser *browser, struct view *view, int step)
{
	const char *title = columns__sort_by_next(&of(view)->columns, step);

	view__jump(view, 0);
	return update(view) ?: browser__say(browser, "Sorted by %s", title);
}

static int sort_by_next(struct browser *browser, struct view *view)
{
	return sort(browser, view, 1);
}

static int sort_by_previous(struct browser *browser, struct view *view)
{
	return sort(browser, view, -1);
}

static int toggle_idle(struct browser *browser, struct view *view)
{
	struct progs_view *progs = of(view);
	struct live *live = progs->live;
	int err = 0;

	progs->shows_idle = !progs->shows_idle;
	if (live) {
		live->shows_idle = progs->shows_idle;
		err = live->latest ? live__reload(live) : 0;
	}
	err = err ?: update(view);
	if (err)
		return err;
	return browser__say(browser, "Idle programs are %s",
			    progs->shows_idle ? "shown" : "hidden");
}

static void destroy(struct view *view)
{
	snapshot__release(&of(view)->snapshot);
	array__deinit(&of(view)->rows);
	buf__deinit(&of(view)->text);
	free(view);
}

static const struct action actions[] = {
	{ "\r", "open", "open the program: its functions, helpers, maps and lines", open_program },
	{ "a", NULL, "go straight to its hottest instructions", annotate },
	{ "s", "sort", "sort by the next column", sort_by_next },
	{ "S", NULL, "sort by the one before", sort_by_previous },
	{ "i", "idle", "show or hide idle programs (+ is new, x unloaded, ! has a map in trouble)",
	  toggle_idle },
	{},
};

static const struct view_ops ops = {
	.actions = actions,
	.draw_head = draw_head,
	.draw_foot = draw_foot,
	.draw_row = draw_row,
	.update = update,
	.has_filter = true,
	.destroy = destroy,
};

struct view *progs_view__new(struct snapshot *snapshot, struct live *live, bool shows_idle)
{
	struct progs_view *progs = malloc(sizeof(*progs));

	if (!progs)
		return NULL;
	*progs = (struct progs_view){
		.view = { &ops, .nr_foot_lines = 2 },
		.live = live,
		.shows_idle = shows_idle,
		.columns = { live, FIELD_BILL },
	};
	snapshot__hold(&progs->snapshot, snapshot);
	return &progs->view;
}
