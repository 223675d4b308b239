// SPDX-License-Identifier: GPL-2.0-only
/* An annotation for a person to read: the source lines, and then the code. */
#include <stdio.h>

#include "output/annotate/annotate.h"
#include "output/common/colour.h"
#include "output/progs/progs.h"
#include "base/text.h"

#define FIGURE_WIDTH 6
#define MARGIN (2 * FIGURE_WIDTH + 3)
#define BYTES_WIDTH 30

#define RED "\033[31m"
#define GREEN "\033[32m"
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define PLAIN "\033[m"

struct printer {
	const struct annotate_style *style;
	struct cost whole;
	struct buf *out;
	int place_width;
	size_t indent; /* that all source lines share */
};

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
		buf__fill(printer->out, ' ', FIGURE_WIDTH);
		return;
	}

	set_colour(printer, share >= HOT_SHARE ? RED : share >= WARM_SHARE ? GREEN : "");
	if (printer->style->shows_samples)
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

static int place_length(const struct listing_row *row)
{
	return snprintf(NULL, 0, "%s:%s", base_name(row->file), line_number(row->line).text);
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
	buf__textf(out, "%s:%s", base_name(row->file), line_number(row->line).text);
	if (*text && row->kind != ROW_BLOCK) {
		buf__fill(out, ' ', printer->place_width - place_length(row));
		buf__fill(out, ' ', row->line ? indent_of(row->text) - printer->indent : 0);
	}
	if (*text)
		buf__textf(out, "  %s", text);
	set_colour(printer, PLAIN);
}

static void print_call(const struct printer *printer, const struct listing_row *row)
{
	buf__fill(printer->out, ' ', MARGIN + 2);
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
			printer->place_width = max(printer->place_width, place_length(row));
	}

	buf__fill(printer->out, '\n', listing->rows.nr > 0);
	array__for_each(row, &listing->rows) {
		if (listing_row__is_under_line(row))
			print_call(printer, row);
		else if (row->kind == ROW_INLINED)
			buf__textf(printer->out, "%*sin %s", MARGIN, "", row->text);
		else if (row->kind == ROW_GAP)
			buf__printf(printer->out, "%*s...", MARGIN, "");
		else if (row->insn)
			print_insn(printer, row);
		else
			print_line(printer, row);

		if (row->map)
			buf__textf(printer->out, " (map %s)", row->map);
		buf__putc(printer->out, '\n');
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
			   base_name(stage->file ?: ""), line_number(stage->line).text);
		buf__putc(printer->out, '\n');
	}
}

static void print_title(const struct printer *printer, const struct annotation *annotation,
			const struct annotator *annotator)
{
	const struct function *function = annotation->function;
	struct buf *out = printer->out;

	set_colour(printer, BOLD);
	buf__textf(out, " TOTAL   SELF  %s  (%s", function->name,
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
	};

	if (listing__add_source(&source, annotation, style->view != VIEW_SOURCE, style->context) ||
	    (style->view != VIEW_SOURCE && listing__add_code(&code, annotation, style->view)))
		buf__fail(out, -ENOMEM);

	print_title(&printer, annotation, annotator);
	print_stages(&printer, &annotation->stages);
	print_rows(&printer, &source);
	print_rows(&printer, &code);
}
