// SPDX-License-Identifier: GPL-2.0-only
/* report's first view: its rows, whose call trees unfold. */
#include "analysis/annotate/natives.h"
#include "tui/report-tree.h"
#include "tui/views.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12

/* The other columns are cut, if that leaves the last one room for a BPF symbol. */
#define LAST_WIDTH 42
#define LEAST_WIDTH 8

#define LEAST_PATH_WIDTH 16

struct report_view {
	struct view view;
	const struct profiles *profiles;
	const struct hist *hist;
	struct report_tree tree;
	int widths[MAX_FIELDS];
	struct snapshot *snapshot; /* made when a view wants one */
	bool is_new_table; /* the cursor has yet to be placed */
	const bool *is_paused; /* NULL unless it is live */
	struct buf text;
};

static struct report_view *of(struct view *view)
{
	return (struct report_view *)view;
}

static const struct layout *layout_of(const struct report_view *report)
{
	return report->tree.hists->opts.paths.layout;
}

static const struct tree_line *selected(struct view *view)
{
	return view->cursor < view->nr_rows ? &of(view)->tree.lines.items[view->cursor] : NULL;
}

static bool is_percent(const struct field *field)
{
	return field->kind != FIELD_KEY && measures[field->kind].is_percent;
}

static void measure(struct report_view *report)
{
	const struct field_list *fields = &layout_of(report)->shown;

	for (size_t i = 0; i < fields->nr; i++) {
		const struct field *field = &fields->items[i];
		int *width = &report->widths[i];

		if (field->kind != FIELD_KEY) {
			*width = (is_percent(field) ? PERCENT_WIDTH : COUNT_WIDTH) *
				 report->hist->members.nr;
			continue;
		}
		*width = text__width(field->key->title);
		array__for_each(row, &report->hist->rows) {
			report->text.len = 0;
			sort_key__print(field->key, row__value(*row, field), &report->text);
			*width = max(*width, (int)report->text.len);
		}
		*width = (int)report->tree.style->widths[i] ?: *width;
	}
}

static bool matches(struct report_view *report, const struct row *row)
{
	const struct field_list *fields = &layout_of(report)->shown;

	if (!*report->view.filter)
		return true;

	report->text.len = 0;
	for (const struct field *field = fields->items; field < fields->items + fields->nr;
	     field++) {
		if (field->kind == FIELD_KEY)
			sort_key__print(field->key, row__value(row, field), &report->text);
		buf__putc(&report->text, '\n');
	}
	return view__matches(&report->view, buf__string(&report->text));
}

/* The end of the rows that @row is the sum of, in a hierarchy. They follow it. */
static struct row *const *end_of_parts(const struct report_view *report, struct row *const *row)
{
	struct row *const *part = row + 1, *const *end = report->hist->rows.items +
							 report->hist->rows.nr;

	while ((*row)->levels_below && part < end && (*part)->levels_below < (*row)->levels_below)
		part++;
	return part;
}

static bool matches_below(struct report_view *report, struct row *const *row)
{
	for (struct row *const *end = end_of_parts(report, row); row < end; row++) {
		if (matches(report, *row))
			return true;
	}
	return false;
}

static bool is_bpf_row(const struct report_view *report, const struct row *row)
{
	const struct layout *layout = layout_of(report);
	const struct field_list *keys = &layout->keys[SCOPE_STACK];

	for (const struct field *field = keys->items; field < keys->items + keys->nr; field++) {
		if (field->key->is_bpf_only && row__value(row, field)->text)
			return true;
	}

	/* Without a key such as sym or dso, a row mixes BPF frames with others. */
	return layout->keys[SCOPE_FRAME].nr &&
	       frame__is_in_prog(hists__location(report->tree.hists, row)->frame);
}

/* The first line if there is no BPF row. The rows need not be sorted by cost. */
static size_t costliest_bpf_line(const struct report_view *report)
{
	size_t found = 0;
	u64 most = 0;

	array__for_each(line, &report->tree.lines) {
		if (!line->row->levels_below && line->row->costs[0].total.period > most &&
		    is_bpf_row(report, line->row)) {
			most = line->row->costs[0].total.period;
			found = line - report->tree.lines.items;
		}
	}
	return found;
}

static int update(struct view *view)
{
	struct report_view *report = of(view);
	u32 folded = 0; /* the levels below the last row, if that is a folded sum */
	int err = 0;

	report->tree.lines.nr = 0;
	array__for_each(row, &report->hist->rows) {
		if ((*row)->levels_below < folded)
			continue;
		folded = (*row)->levels_below;
		if (err || !report__shows_row(report->tree.style, report->hist, *row) ||
		    !matches_below(report, row))
			continue;
		err = report_tree__add(&report->tree, *row);
		if (report_tree__is_unfolded(&report->tree, &(struct tree_line){ *row }))
			folded = 0;
	}
	view->nr_rows = report->tree.lines.nr;
	if (report->is_new_table)
		view__jump(view, costliest_bpf_line(report));
	report->is_new_table = false;
	return err ?: report->text.err;
}

static int most_width(const struct report_view *report, int room)
{
	const struct field_list *fields = &layout_of(report)->shown;
	int nr_keys = 0;

	room -= LAST_WIDTH + fields->nr + 2;
	for (size_t i = 0; i + 1 < fields->nr; i++) {
		nr_keys += fields->items[i].kind == FIELD_KEY;
		room -= fields->items[i].kind == FIELD_KEY ? 0 : report->widths[i];
	}
	return max(room / max(nr_keys, 1), LEAST_WIDTH);
}

static void draw_cell(const struct report_view *report, size_t index, enum style style,
		      struct pen *pen)
{
	const struct field_list *fields = &layout_of(report)->shown;
	int width = report->widths[index];

	if (fields->items[index].kind != FIELD_KEY)
		pen__cell(pen, style, width);
	else if (index + 1 < fields->nr)
		pen__cell(pen, style, -min(width, most_width(report, pen->width)));
	else
		pen__flush(pen, style);
}

/* Shorten a long path, so that the warning about lost samples stays on the screen. */
static void draw_summary(struct report_view *report, struct pen *pen)
{
	struct buf *title = &report->text, end __autobuf = {};
	int room;

	title->len = 0;
	array__for_each(member, &report->hist->members)
		buf__printf(title, "%s%llu samples of %s", title->len ? ", " : "% of ",
			    member->total.samples, member->event->name);
	buf__puts(title, " in ");
	if (report->profiles->all.nr > 1)
		buf__printf(&end, " and %zu more", report->profiles->all.nr - 1);
	if (report->tree.style->nr_lost)
		buf__printf(&end, "; %llu were lost", report->tree.style->nr_lost);

	room = pen->width - 1 - text__width(buf__string(title)) - text__width(buf__string(&end));
	buf__puts(pen->text, recording__name(&report->profiles->all.items[0]->recording));
	pen__abridge(pen, max(room, LEAST_PATH_WIDTH));
	buf__printf(title, "%s%s", buf__string(pen->text), buf__string(&end));
	pen->text->len = 0;
	draw_title(pen,
		   report->is_paused && (*report->is_paused || report_view__is_held(&report->view)),
		   buf__string(title));
}

static void draw_head(struct view *view, struct pen *pen)
{
	struct report_view *report = of(view);
	const struct field_list *fields = &layout_of(report)->shown;
	const struct hierarchy *hierarchy = report->tree.style->hierarchy;

	draw_summary(report, pen);
	pen->x = -view->shift;
	pen__fill(pen, STYLE_BAR, 2);
	for (size_t i = 0; i < fields->nr; i++) {
		if (hierarchy && fields->items[i].kind == FIELD_KEY)
			continue;
		buf__puts(pen->text, report__title(layout_of(report), &fields->items[i]));
		draw_cell(report, i, STYLE_BAR, pen);
		pen__fill(pen, STYLE_BAR, 1 + (fields->items[i].kind == FIELD_OVERHEAD));
	}
	if (hierarchy) {
		hierarchy__print_title(hierarchy, pen->text);
		pen__flush(pen, STYLE_BAR);
	}
	pen__end_line(pen, STYLE_BAR);
}

static void draw_level(const struct hierarchy *hierarchy, const struct row *row, struct pen *pen)
{
	u32 level = hierarchy__level(hierarchy, row);

	for (u32 i = hierarchy->first[level]; i < hierarchy->first[level + 1]; i++) {
		const struct field *field = &hierarchy->keys.items[i];

		sort_key__print(field->key, row__value(row, field), pen->text);
		buf__putc(pen->text, ' ');
	}
	pen__flush(pen, STYLE_PLAIN);
}

static void draw_cells(const struct report_view *report, const struct row *row, struct pen *pen)
{
	const struct hierarchy *hierarchy = report->tree.style->hierarchy;
	const struct field_list *fields = &layout_of(report)->shown;

	for (size_t i = 0; i < fields->nr; i++) {
		const struct field *field = &fields->items[i];
		double most = 0;

		if (hierarchy && field->kind == FIELD_KEY)
			continue;
		if (field->kind == FIELD_KEY)
			sort_key__print(field->key, row__value(row, field), pen->text);
		for (size_t m = 0; field->kind != FIELD_KEY && m < report->hist->members.nr; m++) {
			u64 value = row__measure(row, m, field->kind);
			double percent = percent_of(value,
						    report->hist->members.items[m].total.period);

			if (is_percent(field))
				buf__printf(pen->text, "%*.2f%%", PERCENT_WIDTH - 1, percent);
			else
				buf__printf(pen->text, "%*llu", COUNT_WIDTH, value);
			most = is_percent(field) ? max(most, percent) : 0;
		}
		draw_cell(report, i, style__of_share(most / 100), pen);
		pen__fill(pen, STYLE_PLAIN, 1 + (field->kind == FIELD_OVERHEAD));
	}
	if (hierarchy)
		draw_level(hierarchy, row, pen);
}

static void draw_call(const struct report_view *report, const struct tree_line *line,
		      struct pen *pen)
{
	double percent = percent_of(line->node->total.period,
				    report->hist->members.items[0].total.period);

	if (line->is_head)
		buf__printf(pen->text, "%.2f%% ", percent);
	pen__cell(pen, style__of_share(percent / 100), PERCENT_WIDTH);
	call__print(line->node->calls[line->call], pen->text);
	pen__flush(pen, strstr(buf__string(pen->text), "bpf_prog_") ? STYLE_BOLD : STYLE_PLAIN);
}

static void draw_row(struct view *view, size_t index, struct pen *pen)
{
	const struct report_view *report = of(view);
	const struct tree_line *line = &report->tree.lines.items[index];
	const char *sign = report_tree__is_unfolded(&report->tree, line) ? "- " : "+ ";

	pen__fill(pen, STYLE_PLAIN, 2 * line->depth);
	pen__puts(pen, STYLE_ACCENT, line->can_unfold ? sign : "  ");
	if (line->node)
		draw_call(report, line, pen);
	else
		draw_cells(report, line->row, pen);
}

static int toggle(struct browser *browser, struct view *view)
{
	struct report_tree *tree = &of(view)->tree;
	const struct tree_line *line = selected(view);
	int err = 0;

	if (line && !line->row->levels_below && tree->style->graph == GRAPH_NONE)
		return browser__say(browser, "There are no call chains to unfold; a annotates.");
	if (!line || !line->can_unfold)
		return 0;

	if (report_tree__is_unfolded(tree, line))
		report_tree__fold(tree, line);
	else
		err = report_tree__unfold(tree, line, false);
	return err ?: update(view);
}

static int unfold_all(struct browser *browser __unused_arg, struct view *view)
{
	struct report_view *report = of(view);
	const struct tree_line *line = selected(view);
	struct row *const *row = report->hist->rows.items;
	int err = 0;

	if (!line || !line->can_unfold)
		return 0;
	if (!line->row->levels_below)
		return report_tree__unfold(&report->tree, line, true) ?: update(view);

	while (*row != line->row)
		row++;
	for (struct row *const *end = end_of_parts(report, row); !err && row < end; row++) {
		if ((*row)->levels_below)
			err = report_tree__unfold(&report->tree, &(struct tree_line){ *row },
						  false);
	}
	return err ?: update(view);
}

static int fold_all(struct browser *browser __unused_arg, struct view *view)
{
	struct report_tree *tree = &of(view)->tree;
	const struct row *row = selected(view) ? selected(view)->row : NULL;
	int err;

	hash_index__deinit(&tree->unfolded);
	err = update(view);
	array__for_each(line, &tree->lines) {
		if (line->row == row)
			view->cursor = line - tree->lines.items;
	}
	return err;
}

static const struct location *location_of(const struct hists *hists, const struct tree_line *line)
{
	const struct location_set *locations = &hists->paths.locations;

	if (!line->node)
		return hists__location(hists, line->row);
	for (u32 id = 0; id < locations->all.nr; id++) {
		if (location_set__call(locations, id) == line->node->calls[line->call])
			return &locations->all.items[id];
	}
	return NULL;
}

static int take_snapshot(struct report_view *report, const struct profile *wanted)
{
	int err = 0;

	array__for_each(profile, &report->profiles->all) {
		if (*profile != wanted || (report->snapshot && report->snapshot->profile == wanted))
			continue;
		snapshot__release(&report->snapshot);
		err = snapshot__new(&report->snapshot, *profile, false,
				    &(struct progs_opts){ .with_idle = true });
		if (!err)
			report->snapshot->source_dir = report->tree.style->source_dir;
		if (!err && report->hist->members.items[0].total.samples &&
		    report->profiles->all.nr == 1)
			report->snapshot->event = report->hist->members.items[0].event->name;
	}
	return err;
}

/* With -g none and --no-children, report does not keep them even if the recording has. */
static bool has_callers(const struct profile *profile)
{
	array__for_each(stack, &profile->stacks) {
		if ((*stack)->key.depth > 1)
			return true;
	}
	return false;
}

static int warn_of_gaps(struct browser *browser, const struct profile *profile, const char *lacks)
{
	if (has_callers(profile) || browser->message.len)
		return 0;
	return browser__say(browser, "This report has no call chains, so TOTAL lacks %s.", lacks);
}

static int annotate(struct browser *browser, struct view *view)
{
	struct report_view *report = of(view);
	const struct tree_line *line = selected(view);
	const struct location *location = line ? location_of(report->tree.hists, line) : NULL;
	struct annotator *annotator;
	struct code_target target = {};
	int err;

	if (!location)
		return 0;
	if (line->row->levels_below)
		return browser__say(browser, "This is a sum; Enter shows its parts.");
	if (!location->frame->place.symbol)
		return browser__say(browser, "This address is in no function with a name.");

	err = take_snapshot(report, location->profile);
	annotator = err ? NULL : snapshot__annotator(report->snapshot);
	if (!annotator)
		return err ?: -ENOMEM;
	if (!frame__is_in_prog(location->frame) && annotator__list_natives(annotator))
		return -ENOMEM;
	target.function = annotator__function(annotator, location->frame);
	if (!target.function && !frame__is_in_prog(location->frame))
		return browser__say(browser, "This is not a function.");
	err = code_view__open(browser, report->snapshot, NULL, &target);
	return err   ?:
		       warn_of_gaps(browser, location->profile,
				    frame__is_in_prog(location->frame) ? "helpers" : "calls");
}

static int list_programs(struct browser *browser, struct view *view)
{
	struct report_view *report = of(view);
	const struct profile *first = report->profiles->all.items[0];
	int err = take_snapshot(report, first);

	err = err ?: browser__push(browser, progs_view__new(report->snapshot, NULL, false));
	if (err || report->profiles->all.nr == 1)
		return err ?: warn_of_gaps(browser, first, "helpers");
	return browser__say(browser,
			    "These are of the first recording; 'perf bpf progs' merges them all.");
}

/* The first with samples from @index on, going round. */
static void choose_hist(struct report_view *report, size_t index)
{
	const struct hists *hists = report->tree.hists;

	for (size_t tries = 0; tries < hists->all.nr; tries++) {
		report->hist = &hists->all.items[(index + tries) % hists->all.nr];
		if (hist__has_samples(report->hist))
			break;
	}
	snapshot__release(&report->snapshot);
	report->is_new_table = true;
	measure(report);
}

static int next_event(struct browser *browser __unused_arg, struct view *view)
{
	choose_hist(of(view), of(view)->hist - of(view)->tree.hists->all.items + 1);
	return update(view);
}

static void destroy(struct view *view)
{
	snapshot__release(&of(view)->snapshot);
	report_tree__deinit(&of(view)->tree);
	buf__deinit(&of(view)->text);
	free(view);
}

static const struct action actions[] = {
	{ "\r+", "unfold", "unfold or fold the call tree by one level", toggle },
	{ "eE", NULL, "unfold all that is below", unfold_all },
	{ "cC", NULL, "fold everything", fold_all },
	{ "a", "annotate", "show a function's code and lines", annotate },
	{ "p", "programs", "show the table of BPF programs", list_programs },
	{ "\t", NULL, "go to the next event", next_event },
	{},
};

static const struct view_ops ops = {
	.actions = actions,
	.draw_head = draw_head,
	.draw_row = draw_row,
	.update = update,
	.has_filter = true,
	.destroy = destroy,
};

struct view *report_view__new(struct hists *hists, const struct profiles *profiles,
			      const struct report_style *style)
{
	struct report_view *report = malloc(sizeof(*report));

	if (!report)
		return NULL;
	*report = (struct report_view){
		.view.ops = &ops,
		.profiles = profiles,
		.tree = { hists, style },
	};
	choose_hist(report, 0);
	return &report->view;
}

void report_view__make_live(struct view *view, const bool *is_paused)
{
	of(view)->is_paused = is_paused;
	of(view)->is_new_table = false;
}

bool report_view__is_held(struct view *view)
{
	const struct report_tree *tree = &of(view)->tree;

	array__for_each(line, &tree->lines) {
		if (report_tree__is_unfolded(tree, line))
			return true;
	}
	return false;
}

void report_view__replace(struct view *view, struct hists *hists, const struct profiles *profiles)
{
	struct report_view *report = of(view);
	size_t index = report->hist - report->tree.hists->all.items;

	hash_index__deinit(&report->tree.unfolded);
	report->tree.lines.nr = view->nr_rows = 0;
	report->tree.hists = hists;
	report->profiles = profiles;
	choose_hist(report, index);
	report->is_new_table = false;
}
