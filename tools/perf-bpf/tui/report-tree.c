// SPDX-License-Identifier: GPL-2.0-only
#include "tui/report-tree.h"

void report_tree__deinit(struct report_tree *tree)
{
	array__deinit(&tree->lines);
	hash_index__deinit(&tree->unfolded);
}

static bool is_unfolded(const struct report_tree *tree, const void *item)
{
	return hash_index__find_u64(&tree->unfolded, (uintptr_t)item);
}

static const void *item_of(const struct tree_line *line)
{
	return line->node ? (const void *)line->node : line->row;
}

bool report_tree__is_unfolded(const struct report_tree *tree, const struct tree_line *line)
{
	return is_unfolded(tree, item_of(line));
}

static int add_children(struct report_tree *tree, struct row *row, const struct call_node *parent,
			u32 depth);

static int add_node(struct report_tree *tree, struct row *row, const struct call_node *node,
		    u32 first, u32 depth)
{
	u32 end = is_unfolded(tree, node) ? node->nr_calls : first + 1;

	for (u32 i = first; i < end; i++) {
		struct tree_line line = { row, node, i, depth, .is_head = i == first };

		line.can_unfold = line.is_head && (node->nr_children || node->nr_calls > first + 1);
		if (array__push(&tree->lines, line))
			return -ENOMEM;
	}
	return is_unfolded(tree, node) ? add_children(tree, row, node, depth + 1) : 0;
}

static int add_children(struct report_tree *tree, struct row *row, const struct call_node *parent,
			u32 depth)
{
	int err = 0;

	for (u32 i = 0; !err && i < parent->nr_children; i++)
		err = add_node(tree, row, &parent->children[i], 0, depth);
	return err;
}

/* A tree that starts with the row's own function need not say it again. */
static bool repeats_row(const struct report_tree *tree, const struct row *row)
{
	const struct call_node *root = row->calls;
	const struct tuple *own = location_set__call(&tree->hists->paths.locations, row->location);

	return root->nr_children == 1 && root->children->calls[0] == own &&
	       root->children->total.period == row->costs[0].total.period;
}

int report_tree__add(struct report_tree *tree, struct row *row)
{
	u32 depth = tree->style->hierarchy ? hierarchy__level(tree->style->hierarchy, row) : 0;
	struct tree_line line = { row, .depth = depth,
				  .can_unfold = row->levels_below ||
						tree->style->graph != GRAPH_NONE };

	if (array__push(&tree->lines, line))
		return -ENOMEM;
	if (!row->calls || !is_unfolded(tree, row))
		return 0;

	if (!repeats_row(tree, row))
		return add_children(tree, row, row->calls, depth + 1);
	if (row->calls->children->nr_calls > 1)
		return add_node(tree, row, row->calls->children, 1, depth + 1);
	return add_children(tree, row, row->calls->children, depth + 1);
}

static int mark_unfolded(struct report_tree *tree, const void *item)
{
	if (is_unfolded(tree, item))
		return 0;
	return hash_index__add_u64(&tree->unfolded, (uintptr_t)item, (void *)item);
}

/* If a node has only one child, unfold that too. */
static int unfold_node(struct report_tree *tree, const struct call_node *node, bool is_deep)
{
	int err = mark_unfolded(tree, node);

	for (u32 i = 0; !err && i < node->nr_children && (is_deep || node->nr_children == 1); i++)
		err = unfold_node(tree, &node->children[i], is_deep);
	return err;
}

int report_tree__unfold(struct report_tree *tree, const struct tree_line *line, bool is_deep)
{
	/* Relative to the row: a threshold on the whole would leave small rows with no tree. */
	struct call_threshold threshold = { tree->style->graph_threshold, true };
	struct row *row = line->row;
	int err = 0;

	if (line->node)
		return unfold_node(tree, line->node, is_deep);

	if (!row->calls && !row->levels_below)
		err = hists__build_calls(tree->hists, &row, 1, threshold);
	err = err ?: mark_unfolded(tree, row);
	return err || !row->calls ? err : unfold_node(tree, row->calls, is_deep);
}

void report_tree__fold(struct report_tree *tree, const struct tree_line *line)
{
	hash_index__remove(&tree->unfolded, hash_pointer(item_of(line)), item_of(line));
}
