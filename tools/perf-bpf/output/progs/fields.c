// SPDX-License-Identifier: GPL-2.0-only
/* How a program's figures and facts read, in a table or on a screen. */
#include <math.h>

#include "analysis/annotate/source-file.h"
#include "output/progs/progs.h"
#include "base/text.h"

const struct column prog_fields[NR_PROG_FIELDS] = {
	[FIELD_BILL] = { "BILL" },
	[FIELD_HOOK] = { "HOOK" },
	[FIELD_TOTAL] = { "TOTAL" },
	[FIELD_SELF] = { "SELF" },
	[FIELD_RATE] = { "RUNS/s" },
	[FIELD_RUN_TIME] = { "ns/RUN" },
	[FIELD_ID] = { "ID" },
	[FIELD_NAME] = { "PROGRAM", .is_left_aligned = true },
	[FIELD_TYPE] = { "TYPE", .is_left_aligned = true },
	[FIELD_ATTACHED] = { "ATTACHED TO", .is_left_aligned = true },
	[FIELD_LOADER] = { "LOADER", .is_left_aligned = true },
	[FIELD_HOTTEST] = { "HOTTEST LINE", .is_left_aligned = true },
};

void share__print(double share, int width, struct buf *out)
{
	if (isnan(share))
		buf__printf(out, "%*s", width, "-");
	else if (share > 0 && share < 0.0005)
		buf__printf(out, "%*s", width, "<0.1%");
	else
		buf__printf(out, "%*.1f%%", max(width - 1, 0), 100 * share);
}

void cost_scale__print_base(const struct cost_scale *scale, struct buf *out)
{
	if (scale->is_time)
		buf__puts(out, "one CPU");
	else
		buf__textf(out, "all %s", scale->event ? scale->event->name : "samples");
}

/* Two or three digits: "0.5", "12", "3.4k", "120M". */
static void print_scaled(double value, double base, const char *const *units, struct buf *out)
{
	for (; value >= 999.5 && units[1]; units++)
		value /= base;
	buf__printf(out, "%.*f%s", value < 9.95 && value != floor(value), value, *units);
}

void source_line__print(const struct source_line *line, struct buf *out)
{
	if (line->file)
		buf__printf(out, "%s:%s", base_name(line->file), line_number(line->line).text);
	else
		buf__puts(out, "(no line)");
}

void bytes__print(u64 bytes, struct buf *out)
{
	print_scaled((double)bytes, KiB,
		     (const char *const[]){ " B", " KiB", " MiB", " GiB", NULL }, out);
}

static void print_name(const struct prog_row *row, struct buf *out)
{
	if (row->nr_merged && !row->name)
		buf__printf(out, "(%u programs)", row->nr_merged);
	else
		buf__puts(out, row->name ?: "(no name)");
}

static void print_attached(const struct prog_row *row, struct buf *out)
{
	buf__puts(out, row->attached.nr ? row->attached.items[0] : "-");
	if (row->attached.nr > 1)
		buf__printf(out, " +%zu", row->attached.nr - 1);
}

static void print_hottest(const struct prog_row *row, struct buf *out)
{
	if (row->hottest_stage)
		buf__printf(out, "%s, ", row->hottest_stage);
	if (row->hottest.source.line)
		source_line__print(&row->hottest.source, out);
	else if (row->source == COST_UNSEEN)
		buf__puts(out, "(not sampled)");
	else if (row->source == COST_UNMEASURABLE)
		buf__puts(out, "(not measurable)");
	else if (row->source == COST_BRIEF)
		buf__puts(out, "(too brief)");
	else if (!row->total.samples || row->is_overhead || row->is_filter)
		buf__putc(out, '-');
	else if (row->prog && row->prog->code_withheld)
		buf__puts(out, "(code withheld)");
	else
		buf__puts(out, "(no line info)");
}

/* TOTAL, or BILL, with its mark. */
static void print_total(const struct prog_row *row, double share, struct buf *out)
{
	if (row->source == COST_UNSEEN)
		buf__putc(out, '*');
	if (row->source == COST_UNMEASURABLE)
		buf__putc(out, '?');
	if (row->source != COST_UNMEASURABLE || !isnan(share))
		share__print(share, 0, out);
}

static void print_loader(const struct prog_row *row, struct buf *out)
{
	if (row->owner && *row->owner->comm)
		buf__puts(out, row->owner->comm);
	else if (row->owner)
		buf__printf(out, "pid %u", row->owner->pid);
	else
		buf__puts(out, row->facts && row->facts->pins.nr ? "(pinned)" : "-");
}

void prog_row__print_field(const struct prog_row *row, const struct cost_scale *scale,
			   enum prog_field field, struct buf *out)
{
	size_t before = out->len;

	switch (field) {
	case FIELD_TOTAL:
		return print_total(row, row->total_share, out);
	case FIELD_BILL:
		buf__fill(out, '~', row->hook_is_estimate && row->source < COST_UNSEEN);
		return print_total(row, prog_row__bill(row), out);
	case FIELD_HOOK:
		buf__fill(out, '~', row->hook_is_estimate && !isnan(row->hook_share));
		return share__print(row->hook_share, 0, out);
	case FIELD_SELF:
		return share__print(row->self_share, 0, out);
	case FIELD_NAME:
		return print_name(row, out);
	case FIELD_ATTACHED:
		return print_attached(row, out);
	case FIELD_HOTTEST:
		return print_hottest(row, out);
	case FIELD_RATE:
		if (row->has_runs)
			print_scaled(row->timed.runs_in_scope / scale->timed_seconds, 1000,
				     (const char *const[]){ "", "k", "M", "G", NULL }, out);
		break;
	case FIELD_RUN_TIME:
		if (!isnan(prog_row__nsec_per_run(row)))
			buf__printf(out, "%.0f", prog_row__nsec_per_run(row));
		break;
	case FIELD_ID:
		if (row->nr_merged)
			buf__printf(out, "%ux", row->nr_merged);
		else if (row->id)
			buf__printf(out, "%u", row->id);
		break;
	case FIELD_TYPE:
		buf__puts(out, row->type ?: "");
		break;
	default:
		return print_loader(row, out);
	}
	if (out->len == before)
		buf__putc(out, '-');
}
