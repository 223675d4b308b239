// SPDX-License-Identifier: GPL-2.0-only
#include "output/diff/diff.h"

#include <math.h>

#include "output/export/svg.h"
#include "base/text.h"

enum diff_column {
	COLUMN_VERDICT,
	COLUMN_CHANGE,
	COLUMN_SLOWDOWN,
	COLUMN_OLD_SAMPLES,
	COLUMN_NEW_SAMPLES,
	COLUMN_OLD_SHARE,
	COLUMN_NEW_SHARE,
	COLUMN_OLD_TIME,
	COLUMN_NEW_TIME,
	COLUMN_MATCH,
	COLUMN_PROGRAM,
	COLUMN_TYPE,
	COLUMN_FUNCTION,
	COLUMN_FILE,
	COLUMN_OLD_LINE,
	COLUMN_NEW_LINE,
	COLUMN_TEXT,
	COLUMN_HOOK_VERDICT,
	COLUMN_OLD_HOOK,
	COLUMN_NEW_HOOK,
	COLUMN_OLD_BILL,
	COLUMN_NEW_BILL,
	COLUMN_OLD_HOOK_TIME,
	COLUMN_NEW_HOOK_TIME,
	NR_COLUMNS,
};

static const struct column all_columns[NR_COLUMNS] = {
	{ "VERDICT", "verdict", true },
	{ "CHANGE", "change_percent" },
	{ "OF PROGRAM", "slowdown_percent" },
	{ NULL, "old_samples" },
	{ NULL, "new_samples" },
	{ "OLD", "old_percent" },
	{ "NEW", "new_percent" },
	{ "OLD ns/RUN", "old_ns_per_run" },
	{ "NEW ns/RUN", "new_ns_per_run" },
	{ "MATCH", "match", true },
	{ "PROGRAM", "prog", true },
	{ "TYPE", "type", true },
	{ "FUNCTION", "function", true },
	{ "LINE", "file", true },
	{ NULL, "old_line" },
	{ NULL, "new_line" },
	{ "SOURCE", "text", true },
	{ "HOOK", "hook_verdict", true },
	{ "OLD HOOK", "old_hook_percent" },
	{ "NEW HOOK", "new_hook_percent" },
	{ NULL, "old_bill_percent" },
	{ NULL, "new_bill_percent" },
	{ "OLD HOOK ns", "old_hook_ns_per_run" },
	{ "NEW HOOK ns", "new_hook_ns_per_run" },
};

static const char *const match_names[] = {
	[MATCH_FOUND] = "matched",   [MATCH_EDITED] = "edited",	      [MATCH_ADDED] = "added",
	[MATCH_REMOVED] = "removed", [MATCH_AMBIGUOUS] = "ambiguous",
};

const char *diff_verdict__name(enum diff_verdict verdict)
{
	static const char *const names[] = { "worse", "better", "noise", [VERDICT_NONE] = NULL };

	return names[verdict];
}

void diff_row__print_name(const struct diff_row *row, struct buf *out)
{
	const struct diff_item *item = diff_row__item(row);

	if (*item->file)
		buf__printf(out, "%s:%s in ", item->file, line_number(item->line).text);
	else if (*item->function && item->function != item->program)
		buf__printf(out, "%s in ", item->function);
	buf__puts(out, item->program);
}

static void add_percent(struct table *table, double fraction, bool is_signed)
{
	table__double(table, 100 * fraction, 3);
	if (isfinite(fraction))
		table__shown_as(table, is_signed ? "%+.1f%%" : "%.2f%%", 100 * fraction);
}

static void add_place(struct table *table, const struct diff_row *row)
{
	const struct diff_item *item = diff_row__item(row), *old = row->item[OLD] ?: item;

	table__string(table, *item->file ? item->file : NULL);
	if (old->line != item->line)
		table__shown_as(table, "%s:%s (was %s)", item->file, line_number(item->line).text,
				line_number(old->line).text);
	else if (*item->file)
		table__shown_as(table, "%s:%s", item->file, line_number(item->line).text);

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		if (row->item[side] && *item->file)
			table__u64(table, row->item[side]->line);
		else
			table__unknown(table);
	}
	table__string(table, *item->text ? item->text : NULL);
}

static void add_hook(struct table *table, const struct diff_row *row)
{
	table__string(table, diff_verdict__name(row->hook.verdict));
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		add_percent(table, row->hook_share[side], false);
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		add_percent(table,
			    row->hook_share[side] + (row->samples[side] ? row->share[side] : 0),
			    false);
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		table__double(table, row->hook_time[side], 1);
}

static void add_row(struct table *table, const struct diff_row *row)
{
	const struct diff_item *item = diff_row__item(row);

	table__string(table, diff_verdict__name(row->own.verdict));
	add_percent(table, row->change, true);
	add_percent(table, row->own.slowdown, true);
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		table__u64(table, row->samples[side]);
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		add_percent(table, row->share[side], false);
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		table__double(table, row->run_time[side], 1);

	table__string(table, match_names[row->match]);
	if (row->match == MATCH_FOUND)
		table__shown_as(table, "%s", "");
	table__string(table, item->program);
	table__string(table, item->type);
	table__string(table, *item->function ? item->function : NULL);
	if (item->function == item->program)
		table__shown_as(table, "(main)");
	add_place(table, row);
	add_hook(table, row);
}

struct row_traits {
	bool has_times, lacks_verdict, has_noise, has_mismatch, has_ambiguity, has_hooks;
};

static struct row_traits traits_of_rows(const struct diff *diff)
{
	struct row_traits traits = {};

	array__for_each(row, &diff->rows) {
		traits.has_times |= diff_row__has_run_times(row);
		traits.lacks_verdict |= row->own.verdict == VERDICT_NONE;
		traits.has_noise |= row->own.verdict == VERDICT_NOISE;
		traits.has_hooks |= row->hook_share[OLD] > 0 || row->hook_share[NEW] > 0;
		traits.has_mismatch |= row->match != MATCH_FOUND;
		traits.has_ambiguity |= row->match == MATCH_AMBIGUOUS;
	}
	return traits;
}

static void hide_idle_columns(struct column *columns, enum diff_level level,
			      struct row_traits traits)
{
	if (!traits.has_times)
		columns[COLUMN_OLD_TIME].title = columns[COLUMN_NEW_TIME].title = NULL;
	for (int i = COLUMN_HOOK_VERDICT; !traits.has_hooks && i < NR_COLUMNS; i++)
		columns[i].title = NULL;
	if (!traits.has_mismatch)
		columns[COLUMN_MATCH].title = NULL;
	if (level == DIFF_PROGRAMS)
		columns[COLUMN_SLOWDOWN].title = columns[COLUMN_FUNCTION].title = NULL;
	if (level == DIFF_LINES)
		columns[COLUMN_TYPE].title = NULL;
	else
		columns[COLUMN_FILE].title = columns[COLUMN_TEXT].title = NULL;
}

static void print_notes(const struct diff *diff, struct row_traits traits, struct buf *out)
{
	buf__textf(out, "OLD and NEW are shares of %llu and %llu %s samples. CHANGE is in %s.",
		   diff->sides[OLD].samples, diff->sides[NEW].samples,
		   diff->inputs[NEW].items->event->name,
		   diff->opts.by_share ? "share" : "ns per run");
	buf__putc(out, '\n');
	if (diff->opts.level == DIFF_INLINED)
		buf__puts(out,
			  "A function includes all that it inlines and calls, so the rows overlap.\n");
	if (traits.lacks_verdict)
		buf__puts(out,
			  "-: no verdict without time per run; use 'perf bpf record --run-stats', or if both did the same work, --shares.\n");
	if (traits.has_noise)
		buf__puts(out,
			  "noise: chance alone would do as much; give several recordings a side to see smaller changes.\n");
	if (traits.has_ambiguity)
		buf__puts(out,
			  "ambiguous: several have this name or text, and the row is their sum; --prog picks ids.\n");
}

void diff__print(const struct diff *diff, enum output_format format, struct buf *out)
{
	struct row_traits traits = traits_of_rows(diff);
	struct column columns[NR_COLUMNS];
	struct table table __autotable = TABLE(columns);

	memcpy(columns, all_columns, sizeof(columns));
	hide_idle_columns(columns, diff->opts.level, traits);
	array__for_each(row, &diff->rows)
		add_row(&table, row);

	table__print(&table, format, "changes", out);
	if (format == FORMAT_TEXT)
		print_notes(diff, traits, out);
}

void diff__print_svg(const struct diff *diff, const struct flame_opts *opts, struct buf *out)
{
	const diff_inputs *old = &diff->inputs[OLD], *new = &diff->inputs[NEW];
	struct flames flames __cleanup(flames__deinit) = { *opts };
	struct buf title __autobuf = {};
	struct svg_style style = {
		.unit = "samples",
		.wholes = { [SIDE_SHOWN] = diff->sides[NEW].samples,
			    [SIDE_BEFORE] = diff->sides[OLD].samples },
	};
	int err = 0;

	flames.opts.is_portable = flames.opts.is_drawn = true;
	buf__printf(&title, "%s against %s", event_choice__input(new->items),
		    event_choice__input(old->items));
	style.title = buf__string(&title);

	array__for_each(input, new)
		err = err ?: flames__add(&flames, input, SIDE_SHOWN);
	array__for_each(input, old)
		err = err ?: flames__add(&flames, input, SIDE_BEFORE);
	if (err || title.err || flames__finish(&flames))
		buf__fail(out, -ENOMEM);
	else
		flames__print_svg(&flames, &style, out);
}
