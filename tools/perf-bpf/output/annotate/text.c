// SPDX-License-Identifier: GPL-2.0-only
/* An annotation for a person to read: the source lines, and then the code. */
#include <stdio.h>

#include "output/annotate/annotate.h"
#include "output/common/colour.h"
#include "output/progs/progs.h"
#include "base/text.h"

#define FIGURE_WIDTH 6
#define PERIOD_WIDTH 12
#define PERFS_FIGURE_WIDTH 8
#define BYTES_WIDTH 30

#define BOLD "\033[1m"
#define DIM "\033[2m"

struct printer {
	const struct annotate_style *style;
	struct cost whole;
	struct buf *out;
	int figure_width;
	int place_width;
	size_t indent; /* that all source lines share */
};

static int margin(const struct printer *printer)
{
	return 2 * printer->figure_width + 3;
}

static const char *shown_file(const struct printer *printer, const char *path)
{
	return printer->style->shows_full_paths ? path : base_name(path);
}

static void set_colour(const struct printer *printer, const char *colour)
{
	if (printer->style->has_colour)
		buf__puts(printer->out, colour);
}

static double share_of(const struct printer *printer, struct cost part, struct cost whole)
{
	if (printer->style->percent.is_by_samples || !whole.period)
		return whole.samples ? (double)part.samples / (double)whole.samples : 0;
	return (double)part.period / (double)whole.period;
}

static void print_figure(const struct printer *printer, struct cost cost)
{
	double share = share_of(printer, cost, printer->whole);

	if (!cost.samples) {
		buf__fill(printer->out, ' ', printer->figure_width);
		return;
	}

	set_colour(printer, colour__of_share(share));
	if (printer->style->shows_periods)
		buf__decimal(printer->out, cost.period, PERIOD_WIDTH, ' ');
	else if (printer->style->shows_samples)
		buf__decimal(printer->out, cost.samples, FIGURE_WIDTH, ' ');
	else
		share__print(share, FIGURE_WIDTH, printer->out);
	set_colour(printer, PLAIN);
}

static void print_heat(const struct printer *printer, struct heat heat)
{
	print_figure(printer, heat.total);
	buf__putc(printer->out, ' ');
	print_figure(printer, heat.self);
	buf__puts(printer->out, "  ");
}

static int place_length(const struct printer *printer, const struct listing_row *row)
{
	return snprintf(NULL, 0, "%s:%s", shown_file(printer, row->file),
			line_number(row->line).text);
}

static void print_line(const struct printer *printer, const struct listing_row *row)
{
	const char *text = skip_indent(listing_row__source(row));
	struct buf *out = printer->out;

	print_heat(printer, row->heat);
	if (!*row->file) {
		buf__puts(out, text);
		return;
	}

	set_colour(printer, row->kind == ROW_CONTEXT ? DIM : row->kind == ROW_BLOCK ? BOLD : "");
	buf__textf(out, "%s:%s", shown_file(printer, row->file), line_number(row->line).text);
	if (*text && row->kind != ROW_BLOCK) {
		buf__fill(out, ' ', printer->place_width - place_length(printer, row));
		buf__fill(out, ' ', row->line ? indent_of(row->text) - printer->indent : 0);
	}
	if (*text)
		buf__textf(out, "  %s", text);
	set_colour(printer, PLAIN);
}

static void print_call(const struct printer *printer, const struct listing_row *row)
{
	buf__fill(printer->out, ' ', margin(printer) + 2);
	print_figure(printer, row->heat.total);
	buf__putc(printer->out, ' ');
	listing_row__print_detail(row, printer->out);
}

static void print_bytes(const struct annotated_insn *insn, struct buf *out)
{
	for (u32 i = 0; i < insn->size; i++)
		buf__printf(out, "%02x ", insn->bytes[i]);
	buf__fill(out, ' ', BYTES_WIDTH - 3 * (s64)insn->size);
}

static void print_insn(const struct printer *printer, const struct listing_row *row)
{
	const struct annotated_insn *insn = row->insn;
	char label[16] = "";

	print_heat(printer, listing_row__shown_heat(row));

	if (insn->label)
		snprintf(label, sizeof(label), ".L%u:", insn->label);
	if (row->kind == ROW_BYTECODE)
		buf__printf(printer->out, "%6u: ", insn->offset);
	else
		buf__printf(printer->out, "  %-6s%4x: ", label, insn->offset);

	if (printer->style->shows_bytes)
		print_bytes(insn, printer->out);
	buf__text(printer->out, row->text);
}

static void print_rows(struct printer *printer, const struct listing *listing)
{
	printer->place_width = 0;
	printer->indent = listing__indent(listing);
	array__for_each(row, &listing->rows) {
		if ((row->kind == ROW_LINE || row->kind == ROW_CONTEXT) && *skip_indent(row->text))
			printer->place_width = max(printer->place_width,
						   place_length(printer, row));
	}

	buf__fill(printer->out, '\n', listing->rows.nr > 0);
	array__for_each(row, &listing->rows) {
		if (printer->style->hides_source && !row->insn)
			continue;
		if (listing_row__is_under_line(row))
			print_call(printer, row);
		else if (row->kind == ROW_INLINED)
			buf__textf(printer->out, "%*sin %s", margin(printer), "", row->text);
		else if (row->kind == ROW_GAP)
			buf__printf(printer->out, "%*s...", margin(printer), "");
		else if (row->insn)
			print_insn(printer, row);
		else
			print_line(printer, row);

		if (row->map)
			buf__textf(printer->out, " (map %s)", row->map);
		buf__putc(printer->out, '\n');
	}
}

static int perfs_width(const struct printer *printer)
{
	return printer->style->shows_periods ? PERIOD_WIDTH : PERFS_FIGURE_WIDTH;
}

static void print_perfs_figure(const struct printer *printer, struct cost cost, int width)
{
	const struct annotate_style *style = printer->style;
	double share = share_of(printer, cost, printer->whole);

	set_colour(printer, colour__of_share(share));
	if (style->shows_periods || style->shows_samples)
		buf__decimal(printer->out, style->shows_periods ? cost.period : cost.samples, width,
			     ' ');
	else
		buf__printf(printer->out, "%*.2f", width, 100 * share);
	set_colour(printer, PLAIN);
}

static void print_perfs_insn(const struct printer *printer, const struct listing_row *row, u64 addr)
{
	struct buf *out = printer->out;

	if (row->insn->label)
		buf__printf(out, "%*s : .L%u:\n", perfs_width(printer), "", row->insn->label);
	print_perfs_figure(printer, row->heat.self, perfs_width(printer));
	buf__printf(out, " :   %llx:       ", addr + row->insn->offset);
	if (printer->style->shows_bytes)
		print_bytes(row->insn, out);
	buf__text(out, row->text);
	if (listing_row__shown_heat(row).total.samples) {
		buf__puts(out, "  (total ");
		print_perfs_figure(printer, row->heat.total, 0);
		buf__putc(out, ')');
	}
	buf__putc(out, '\n');
}

/* Native code is laid out as by perf, whose "FIGURE : ADDRESS: INSTRUCTION" other programs read. */
static void print_perfs_rows(const struct printer *printer, const struct listing *listing,
			     const struct annotation *annotation, const char *event)
{
	const struct annotate_style *style = printer->style;
	struct buf *out = printer->out;

	buf__printf(out, "\n%*s |\t", perfs_width(printer),
		    style->shows_periods ? "Period" :
		    style->shows_samples ? "Samples" :
					   "Percent");
	buf__textf(out, "Source code & Disassembly of %s for %s (%llu samples, percent: %s %s)",
		   annotation->function->object, event, annotation->function->heat.total.samples,
		   style->percent.is_global ? "global" : "local",
		   style->percent.is_by_samples ? "hits" : "period");
	buf__putc(out, '\n');

	array__for_each(row, &listing->rows) {
		const char *text = skip_indent(listing_row__source(row));

		if (row->insn)
			print_perfs_insn(printer, row, annotation->bytes->addr);
		if (row->insn || style->hides_source)
			continue;
		buf__printf(out, "%*s : ", perfs_width(printer), "");
		if (row->kind == ROW_INLINED)
			buf__textf(out, "in %s", row->text);
		else
			buf__textf(out, "%s:%s%s%s", shown_file(printer, row->file),
				   line_number(row->line).text, *text ? "  " : "", text);
		buf__putc(out, '\n');
	}
}

/* A function that has nothing inlined would only be its own one stage. */
static void print_stages(const struct printer *printer, const struct cost_node *root)
{
	const struct cost_node *function = root->child;

	if (!function || !function->child)
		return;
	buf__putc(printer->out, '\n');
	cost_node__for_each(stage, function, root->total.period / LEAST_STAGE) {
		print_heat(printer, (struct heat){ stage->self, stage->total });
		buf__fill(printer->out, ' ', 2 * (s64)(stage->depth - 2));
		buf__textf(printer->out, "%s (inlined) at %s:%s", stage->name,
			   shown_file(printer, stage->file ?: ""), line_number(stage->line).text);
		buf__putc(printer->out, '\n');
	}
}

static void print_title(const struct printer *printer, const struct annotation *annotation,
			const struct annotator *annotator)
{
	const struct function *function = annotation->function;
	struct buf *out = printer->out;

	set_colour(printer, BOLD);
	buf__printf(out, "%*s %*s  ", printer->figure_width, "TOTAL", printer->figure_width,
		    "SELF");
	buf__textf(out, "%s  (%s", function->name,
		   function->object ?: function__type(function).text);
	if (annotation->bytes && annotation->bytes->bytes)
		buf__printf(out, " at 0x%llx", annotation->bytes->addr);
	if (!annotation->bytes && !printer->style->counted)
		buf__printf(out, ", id %u", function->prog_id);
	if (function->index)
		buf__textf(out, ", part of %s", annotator__main_of(annotator, function)->name);
	buf__textf(out, ")%s%s", *annotation->file ? "  " : "", annotation->file);
	set_colour(printer, PLAIN);
	buf__putc(out, '\n');

	print_heat(printer, function->heat);
	if (printer->style->counted) {
		buf__printf(out, "%llu %s; percentages below are of this function\n",
			    function->heat.total.period, printer->style->counted);
		return;
	}
	buf__textf(out, "%llu of %llu %s samples (%.1f%%); percentages %s",
		   function->heat.total.samples, annotator->chosen.whole.samples,
		   annotator->chosen.event->name,
		   100 * share_of(printer, function->heat.total, annotator->chosen.whole),
		   printer->style->percent.is_global ? "are of all samples" :
						       "below are of this function");
	buf__putc(out, '\n');
}

void annotation__print_text(const struct annotation *annotation, const struct annotator *annotator,
			    const struct annotate_style *style, struct buf *out)
{
	struct listing source __autolisting = {}, code __autolisting = {};
	struct printer printer = {
		.style = style,
		.whole = style->percent.is_global ? annotator->chosen.whole :
						    annotation->function->heat.total,
		.out = out,
		.figure_width = style->shows_periods ? PERIOD_WIDTH : FIGURE_WIDTH,
	};

	if (listing__add_source(&source, annotation, style->view != VIEW_SOURCE, style->context) ||
	    (style->view != VIEW_SOURCE && listing__add_code(&code, annotation, style->view)))
		buf__fail(out, -ENOMEM);

	print_title(&printer, annotation, annotator);
	if (!style->hides_source) {
		print_stages(&printer, &annotation->stages);
		print_rows(&printer, &source);
	}
	if (annotation->bytes && code.rows.nr && !style->shows_offsets)
		print_perfs_rows(&printer, &code, annotation, annotator->chosen.event->name);
	else
		print_rows(&printer, &code);
}
