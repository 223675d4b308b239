/* SPDX-License-Identifier: GPL-2.0-only */
/* A report's rows with the parts of their call trees that the user has unfolded, as a flat list. */
#ifndef PERF_BPF_TUI_REPORT_TREE_H
#define PERF_BPF_TUI_REPORT_TREE_H

#include "output/report/report.h"

struct tree_line {
	struct row *row;
	const struct call_node *node; /* NULL for the row itself */
	u32 call; /* which of the node's */
	u32 depth;
	bool is_head; /* the node's first line, which has its figure and folds it */
	bool can_unfold;
};

/* With the first two set and the rest zeroed, it is empty. */
struct report_tree {
	struct hists *hists;
	const struct report_style *style;
	ARRAY(struct tree_line) lines;
	struct hash_index unfolded; /* rows and nodes */
};

void report_tree__deinit(struct report_tree *tree);

/* Adds the lines of @row. */
int report_tree__add(struct report_tree *tree, struct row *row);

bool report_tree__is_unfolded(const struct report_tree *tree, const struct tree_line *line);

/* These take effect when the lines are next made. @is_deep unfolds all that is below too. */
int report_tree__unfold(struct report_tree *tree, const struct tree_line *line, bool is_deep);
void report_tree__fold(struct report_tree *tree, const struct tree_line *line);

#endif
