// SPDX-License-Identifier: GPL-2.0-only
/* The call graph under a row, drawn as perf draws it. */
#include "output/report/report.h"

#define MARGIN 12
#define LEVEL_WIDTH 11

struct drawing {
	const struct report_style *style;
	struct buf *out;
	struct buf indent; /* the margin, and a column for each level that is open */
};

int report__build_graphs(struct hists *hists, const struct report_style *style)
{
	struct call_threshold threshold = { style->graph_threshold, style->graph == GRAPH_FRACTAL };
	ARRAY(struct row *) rows __autofree_array = {};
	int err = 0;

	for (size_t i = 0; !err && style->graph != GRAPH_NONE && i < hists->all.nr; i++) {
		const struct hist *hist = &hists->all.items[i];
		u64 least = call_threshold__least(threshold, hist);

		rows.nr = 0;
		array__for_each(row, &hist->rows) {
			prefetch(row[min(16, hist->rows.items + hist->rows.nr - 1 - row)]->costs);
			if ((*row)->costs[0].total.period < least || (*row)->levels_below)
				continue;
			if (report__shows_row(style, hist, *row) && array__push(&rows, *row))
				return -ENOMEM;
		}
		err = hists__build_calls(hists, rows.items, rows.nr, threshold);
	}
	return err;
}

static void print_value(const struct drawing *drawing, struct cost cost, u64 whole)
{
	if (drawing->style->value == GRAPH_PERCENT)
		buf__printf(drawing->out, "%.2f%%", percent_of(cost.period, whole));
	else
		buf__decimal(drawing->out,
			     drawing->style->value == GRAPH_COUNT ? cost.samples : cost.period, 0,
			     ' ');
}

static size_t limited(const struct drawing *drawing, size_t nr)
{
	return drawing->style->graph_limit ? min(nr, drawing->style->graph_limit) : nr;
}

static void print_indent(const struct drawing *drawing)
{
	buf__add(drawing->out, drawing->indent.data, drawing->indent.len);
}

static void open_level(struct drawing *drawing, bool has_more)
{
	buf__putc(&drawing->indent, has_more ? '|' : ' ');
	buf__fill(&drawing->indent, ' ', LEVEL_WIDTH - 1);
}

static void close_level(struct drawing *drawing)
{
	if (!drawing->indent.err)
		drawing->indent.len -= LEVEL_WIDTH;
}

static void print_fork(const struct drawing *drawing, bool has_more, struct cost cost, u64 whole)
{
	print_indent(drawing);
	buf__puts(drawing->out, has_more ? "|--" : " --");
	print_value(drawing, cost, whole);
	buf__puts(drawing->out, "--");
}

static void print_calls(const struct drawing *drawing, const struct tuple *const *calls, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (i)
			print_indent(drawing);
		call__print(calls[i], drawing->out);
		buf__putc(drawing->out, '\n');
	}
}

static struct cost less(struct cost cost, struct cost part)
{
	return (struct cost){ cost.samples - part.samples, cost.period - part.period };
}

/* In a fractal graph, @whole is what the branches share, and what they leave is "[...]". */
static void print_branches(struct drawing *drawing, const struct call_node *parent,
			   struct cost whole)
{
	bool is_fractal = drawing->style->graph == GRAPH_FRACTAL;
	struct cost rest = whole;

	for (size_t i = 0; i < limited(drawing, parent->nr_children); i++) {
		const struct call_node *node = &parent->children[i];
		bool has_more;

		rest = less(rest, node->total);
		has_more = i + 1 < parent->nr_children || (is_fractal && rest.period);

		open_level(drawing, true);
		print_indent(drawing);
		buf__putc(drawing->out, '\n');
		close_level(drawing);

		print_fork(drawing, has_more, node->total, whole.period);
		open_level(drawing, has_more);
		print_calls(drawing, node->calls, node->nr_calls);
		print_branches(drawing, node, is_fractal ? less(node->total, node->self) : whole);
		close_level(drawing);
	}

	if (is_fractal && rest.period && rest.period != whole.period) {
		print_fork(drawing, false, rest, whole.period);
		buf__puts(drawing->out, "[...]\n");
	}
}

static void print_tree(struct drawing *drawing, const struct row *row, struct cost event_total,
		       bool repeats_row)
{
	const struct call_node *node = row->calls;
	struct cost row_total = row->costs[0].total;
	size_t nr_shared = 0;

	buf__fill(&drawing->indent, ' ', MARGIN);

	/* A branch that all of the row's samples went through is printed without a percentage. */
	if (node->nr_children == 1 && node->children->total.period == row_total.period) {
		node = node->children;
		nr_shared = limited(drawing, node->nr_calls - repeats_row);
	}
	if (nr_shared) {
		buf__printf(drawing->out, "%*s|\n%*s---", MARGIN, "", MARGIN, "");
		buf__fill(&drawing->indent, ' ', strlen("---"));
		print_calls(drawing, node->calls + repeats_row, nr_shared);
	}

	print_branches(drawing, node,
		       drawing->style->graph == GRAPH_FRACTAL ? row_total : event_total);
	if (nr_shared || node->nr_children)
		buf__putc(drawing->out, '\n');
}

struct chain_end {
	const struct call_node *node;
	size_t parent; /* its index; the root is its own */
};

typedef ARRAY(struct chain_end) chain_ends;

static int compare_ends(const void *left, const void *right, void *all)
{
	const struct chain_end *ends = all;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return compare(ends[b].node->self.period, ends[a].node->self.period) ?: compare(a, b);
}

static void print_chain(const struct drawing *drawing, const struct chain_end *ends, size_t index)
{
	const struct call_node *node = ends[index].node;

	if (ends[index].parent)
		print_chain(drawing, ends, ends[index].parent);

	for (size_t i = 0; i < node->nr_calls; i++) {
		if (drawing->style->graph == GRAPH_FLAT)
			buf__printf(drawing->out, "\n%16s", "");
		else
			buf__puts(drawing->out,
				  i || ends[index].parent ? drawing->style->separator ?: ";" : " ");
		call__print(node->calls[i], drawing->out);
	}
}

static int print_chains(const struct drawing *drawing, const struct row *row, u64 whole)
{
	u64 least = (double)whole * (drawing->style->graph_threshold / 100);
	bool is_flat = drawing->style->graph == GRAPH_FLAT;
	ARRAY(size_t) shown __autofree_array = {};
	chain_ends ends __autofree_array = {};
	int err = array__push(&ends, (struct chain_end){ row->calls });

	for (size_t i = 0; !err && i < ends.nr; i++) {
		const struct call_node *node = ends.items[i].node;

		if (node->self.period && node->self.period >= least)
			err = array__push(&shown, i);
		for (size_t child = 0; !err && child < node->nr_children; child++)
			err = array__push(&ends, (struct chain_end){ &node->children[child], i });
	}
	if (err || !shown.nr)
		return err;

	qsort_r(shown.items, shown.nr, sizeof(*shown.items), compare_ends, ends.items);
	for (size_t i = 0; i < limited(drawing, shown.nr); i++) {
		const struct call_node *node = ends.items[shown.items[i]].node;

		buf__fill(drawing->out, ' ', is_flat ? MARGIN - 1 : 0);
		print_value(drawing, is_flat ? node->total : node->self, whole);
		print_chain(drawing, ends.items, shown.items[i]);
		buf__fill(drawing->out, '\n', 1 + is_flat);
	}
	return 0;
}

void report__print_graph(const struct hists *hists, const struct row *row,
			 const struct report_style *style, struct buf *out)
{
	struct cost total = hists->all.items[row->hist].members.items[0].total;
	struct drawing drawing = { style, out };
	int err = 0;

	if (style->graph == GRAPH_FLAT || style->graph == GRAPH_FOLDED)
		err = print_chains(&drawing, row, total.period);
	else
		print_tree(&drawing, row, total, hists->opts.paths.layout->is_by_symbol);

	if (err || drawing.indent.err)
		buf__fail(out, -ENOMEM);
	buf__deinit(&drawing.indent);
}
