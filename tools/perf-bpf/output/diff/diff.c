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
};

static const char *const match_names[] = {
	[MATCH_FOUND] = "matched",   [MATCH_EDITED] = "edited",	      [MATCH_ADDED] = "added",
	[MATCH_REMOVED] = "removed", [MATCH_AMBIGUOUS] = "ambiguous",
};

static const char *const verdict_names[] = { "worse", "better", "noise", [VERDICT_NONE] = NULL };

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

static void add_row(struct table *table, const struct diff_row *row)
{
	const struct diff_item *item = diff_row__item(row);

	table__string(table, verdict_names[row->verdict]);
	add_percent(table, row->change, true);
	add_percent(table, row->slowdown, true);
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
}

struct row_traits {
	bool has_times, lacks_verdict, has_noise, has_mismatch, has_ambiguity;
};

static struct row_traits traits_of_rows(const struct diff *diff)
{
	struct row_traits traits = {};

	array__for_each(row, &diff->rows) {
		traits.has_times |= diff_row__has_run_times(row);
		traits.lacks_verdict |= row->verdict == VERDICT_NONE;
		traits.has_noise |= row->verdict == VERDICT_NOISE;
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
		   diff->sides[OLD].chosen.whole.samples, diff->sides[NEW].chosen.whole.samples,
		   diff->sides[NEW].chosen.event->name,
		   diff->opts.by_share ? "share" : "ns per run");
	buf__putc(out, '\n');
	if (traits.lacks_verdict)
		buf__puts(out,
			  "-: no verdict without time per run; use 'perf bpf record --run-stats', or if both did the same work, --shares.\n");
	if (traits.has_noise)
		buf__puts(out,
			  "noise: chance alone would do as much; record for longer to see smaller changes.\n");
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
	const struct event_choice *old = &diff->sides[OLD].chosen, *new = &diff->sides[NEW].chosen;
	struct flames flames __cleanup(flames__deinit) = { *opts };
	struct buf title __autobuf = {};
	struct svg_style style = {
		.unit = "samples",
		.wholes = { [SIDE_SHOWN] = new->whole.samples, [SIDE_BEFORE] = old->whole.samples },
	};

	flames.opts.is_portable = flames.opts.is_drawn = true;
	buf__printf(&title, "%s against %s", event_choice__input(new), event_choice__input(old));
	style.title = buf__string(&title);

	if (title.err || flames__add(&flames, new, SIDE_SHOWN) ||
	    flames__add(&flames, old, SIDE_BEFORE) || flames__finish(&flames))
		buf__fail(out, -ENOMEM);
	else
		flames__print_svg(&flames, &style, out);
}
