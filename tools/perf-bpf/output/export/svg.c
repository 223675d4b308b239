// SPDX-License-Identifier: GPL-2.0-only
/*
 * A flame graph, with its root at the top, where a viewer opens it. It is complete without its script,
 * which only adds zoom and search.
 */
#include "output/export/svg.h"

#include <math.h>

#include "output/common/markup.h"
#include "output/export/export.h"
#include "output/page/tree.h"

#define WIDTH 1200
#define ROW_HEIGHT 17
#define TOP 76
#define BOTTOM 10

/* A frame is left out if it has less than 1/LEAST_PART of the samples. */
#define LEAST_PART 10000

EMBED_TEXT(graph_css, "output/export/web/graph.css");
EMBED_TEXT(tree_js, "output/page/web/tree.js");
EMBED_TEXT(graph_js, "output/export/web/graph.js");

struct colour {
	u8 red, green, blue;
};

static const struct {
	const char *name;
	struct colour colour;
} kinds[] = {
	[FLAME_ROOT] = { "root", { 205, 205, 205 } },
	[FLAME_COMM] = { "process", { 205, 205, 205 } },
	[FLAME_USER] = { "user", { 238, 208, 110 } },
	[FLAME_KERNEL] = { "kernel", { 238, 158, 96 } },
	[FLAME_BPF] = { "bpf", { 72, 190, 176 } },
	[FLAME_LINE] = { "line", { 168, 224, 212 } },
};

struct drawing {
	const struct flame_node *nodes;
	const struct svg_style *style;
	struct buf *out;
	u64 least;
	double largest_change;
};

static double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static bool is_diff(const struct drawing *drawing)
{
	return drawing->style->wholes[SIDE_SHOWN];
}

static double share(const struct drawing *drawing, const struct flame_node *node,
		    enum flame_side side)
{
	return percent(node->total[side], drawing->style->wholes[side]);
}

static double change(const struct drawing *drawing, const struct flame_node *node)
{
	return share(drawing, node, SIDE_SHOWN) - share(drawing, node, SIDE_BEFORE);
}

static bool is_drawn(const struct drawing *drawing, const struct flame_node *node)
{
	return node->total[SIDE_SHOWN] >= drawing->least;
}

static struct colour colour_of(const struct drawing *drawing, const struct flame_node *node)
{
	struct colour colour = kinds[node->name->kind].colour;
	u8 shade = hash_string(node->name->text) % 16;

	if (!is_diff(drawing))
		return (struct colour){ colour.red + shade, colour.green + shade,
					colour.blue + shade };

	shade = 240 - lround(115 * fabs(change(drawing, node)) / (drawing->largest_change ?: 1));
	return change(drawing, node) > 0 ? (struct colour){ 240, shade, shade } :
					   (struct colour){ shade, shade, 240 };
}

static void print_tip(const struct drawing *drawing, const struct flame_node *node)
{
	struct buf *out = drawing->out;

	buf__puts(out, "<title>");
	markup__text(out, node->name->text);
	buf__printf(out, " (%llu ", node->total[SIDE_SHOWN]);
	markup__text(out, drawing->style->unit);
	if (is_diff(drawing))
		buf__printf(out, ", %.2f%%, was %.2f%%)</title>", share(drawing, node, SIDE_SHOWN),
			    share(drawing, node, SIDE_BEFORE));
	else
		buf__printf(out, ", %.2f%%)</title>",
			    percent(node->total[SIDE_SHOWN], drawing->nodes->total[SIDE_SHOWN]));
}

/* Each frame is an <svg> of its own, which cuts its label to fit at any width. */
static void print_frame(const struct drawing *drawing, const struct flame_node *node, u64 left)
{
	u64 whole = drawing->nodes->total[SIDE_SHOWN];
	struct colour colour = colour_of(drawing, node);
	struct buf *out = drawing->out;

	buf__printf(out, "<svg class=\"%s\" x=\"%.5f%%\" y=\"%u\" width=\"%.5f%%\" height=\"%u\">",
		    kinds[node->name->kind].name, percent(left, whole),
		    TOP + node->depth * ROW_HEIGHT, percent(node->total[SIDE_SHOWN], whole),
		    ROW_HEIGHT - 1);
	print_tip(drawing, node);
	buf__printf(out, "<rect width=\"100%%\" height=\"100%%\" fill=\"#%02x%02x%02x\"/>",
		    colour.red, colour.green, colour.blue);
	buf__printf(out, "<text x=\"3\" y=\"12\"%s>",
		    node->total[SIDE_SHOWN] < whole / 50 ? " display=\"none\"" : "");
	markup__text(out, flame_name__label(node->name));
	buf__puts(out, "</text></svg>\n");

	for (u32 i = node->first_child; i; i = drawing->nodes[i].next_sibling) {
		if (is_drawn(drawing, &drawing->nodes[i]))
			print_frame(drawing, &drawing->nodes[i], left);
		left += drawing->nodes[i].total[SIDE_SHOWN];
	}
}

static void print_key(const struct drawing *drawing)
{
	static const char *const words[] = { "user", "kernel", "BPF", "BPF line" };
	struct buf *out = drawing->out;

	buf__puts(out, "<text x=\"10\" y=\"44\">");
	if (is_diff(drawing))
		buf__printf(out,
			    "Red grew and blue shrank, by up to %.1f%% of all samples. Widths are the new ones.",
			    drawing->largest_change);
	for (size_t i = 0; !is_diff(drawing) && i < ARRAY_SIZE(words); i++) {
		struct colour colour = kinds[FLAME_USER + i].colour;

		buf__printf(out, "<tspan fill=\"#%02x%02x%02x\">&#9632;</tspan> %s ", colour.red,
			    colour.green, colour.blue, words[i]);
	}
	if (!is_diff(drawing))
		buf__printf(out, "&#160; Percentages are of the %llu %s in this graph.",
			    drawing->nodes->total[SIDE_SHOWN],
			    streq(drawing->style->unit, "samples") ? "samples" : "events");
	buf__puts(out, "</text>\n");
}

/* The script gets the whole tree, so that a search also counts the frames that are too thin to draw. */
static void print_script(const struct flames *flames, struct buf *out)
{
	struct buf tree __autobuf = {};
	struct json json = json__for(&tree);

	flames__json(flames, &(struct time_axis){}, NULL, &json);
	if (tree.err)
		buf__fail(out, tree.err);
	else
		tree.len--; /* its newline */
	buf__puts(out, "<metadata id=\"tree\">");
	markup__json(out, buf__string(&tree));
	buf__puts(out, "</metadata>\n<script><![CDATA[\n\"use strict\";\n");
	markup__module(out, tree_js);
	markup__module(out, graph_js);
	buf__puts(out, "]]></script>\n");
}

void flames__print_svg(const struct flames *flames, const struct svg_style *style, struct buf *out)
{
	struct drawing drawing = { flames->nodes.items, style, out };
	u32 depth = 0;

	drawing.least = drawing.nodes->total[SIDE_SHOWN] / LEAST_PART ?: 1;
	array__for_each(node, &flames->nodes) {
		if (!is_drawn(&drawing, node))
			continue;
		depth = max(depth, node->depth);
		drawing.largest_change = fmax(drawing.largest_change, fabs(change(&drawing, node)));
	}

	buf__printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\">\n"
		    "<style><![CDATA[\n%s]]></style>\n"
		    "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		    "<text id=\"heading\" x=\"10\" y=\"24\">",
		    WIDTH, TOP + (depth + 1) * ROW_HEIGHT + BOTTOM, graph_css);
	markup__text(out, style->title);
	buf__puts(out, "</text>\n");
	print_key(&drawing);

	buf__puts(out, "<text id=\"search\" x=\"99%\" y=\"24\"/>\n"
		       "<text id=\"status\" x=\"10\" y=\"66\"/>\n"
		       "<svg id=\"frames\" x=\"0.8%\" width=\"98.4%\">\n");
	print_frame(&drawing, drawing.nodes, 0);
	buf__puts(out, "</svg>\n");
	print_script(flames, out);
	buf__puts(out, "</svg>\n");
}

void export__print_svg(const struct export_job *export, struct buf *out)
{
	struct flames flames __cleanup(flames__deinit) = { export->flames };
	struct buf title __autobuf = {};

	flames.opts.is_drawn = true;
	export__print_title(export, &title);
	if (export__build_flames(export, &flames) || title.err)
		buf__fail(out, -ENOMEM);
	else
		flames__print_svg(&flames,
				  &(struct svg_style){ buf__string(&title), export__unit(export) },
				  out);
}
