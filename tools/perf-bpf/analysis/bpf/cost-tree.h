/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Trees of calls with their cost, for what is inside one program or one line. A program's *stages* are its
 * functions, inlined or not. Under a line are the kernel functions that its helpers went through.
 *
 * Start with a zeroed node as the root, add stacks, and call cost_node__sort() before reading. Names are
 * the profile's, and unescaped.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_COST_TREE_H
#define PERF_BPF_ANALYSIS_BPF_COST_TREE_H

#include "analysis/bpf/charge.h"

/* Text leaves out a stage, or a call under a line, that has less than one part in so many of the whole. */
#define LEAST_STAGE 200
#define LEAST_CALL 100

struct cost_node {
	const char *name; /* NULL for a root */
	const char *file; /* of a stage: where it was called from; NULL if unknown */
	u32 line;
	bool is_inlined;
	struct cost self, total;
	const struct frame
		*frame; /* the program's frame that it is in or under, in its costliest stack */

	struct cost_node *parent, *child, *sibling;
	u32 depth; /* 0 for a root */
	u64 max_period; /* of the stack that @frame is from */
};

/* Holds the nodes of any number of trees, whose roots must not move. When zeroed, it is empty. */
struct cost_trees {
	struct hash_index index;
	struct arena arena;
};

void cost_trees__deinit(struct cost_trees *trees);

/*
 * Adds @stack to the stages of frame @at, and of the frames outside it up to and including @last.
 * Returns the innermost stage, or NULL when out of memory.
 */
struct cost_node *cost_trees__add_stages(struct cost_trees *trees, struct cost_node *root,
					 const struct charger *charger, const struct stack *stack,
					 const struct charged_frame *at,
					 const struct charged_frame *last);

/* A place in a function: inside @call of its @inlines, or inside none if that is NULL. */
struct inlined_path {
	const char *function;
	const struct inlines *inlines;
	const struct inlined_call *call;
};

/* Likewise for the one frame @at, whose stages are known already. Returns 0 or -ENOMEM. */
int cost_trees__add_inlined(struct cost_trees *trees, struct cost_node *root,
			    const struct inlined_path *path, const struct stack *stack,
			    const struct charged_frame *at);

/* Adds what ran in the call that @charge's innermost frame was making. Returns 0 or -ENOMEM. */
int cost_trees__add_helper(struct cost_trees *trees, struct cost_node *root,
			   struct charger *charger, const struct stack *stack,
			   const struct charge *charge);

/* Puts the costliest first, at every level. Returns 0 or -ENOMEM. */
int cost_node__sort(struct cost_node *root);

/* The node after @node under @root, parents first, leaving out those with less than @least_period. */
const struct cost_node *cost_node__next(const struct cost_node *root, const struct cost_node *node,
					u64 least_period);

#define cost_node__for_each(node, root, least_period)                                        \
	for (const struct cost_node *node = cost_node__next(root, root, least_period); node; \
	     node = cost_node__next(root, node, least_period))

/* Its name, marked as perf marks an inlined function. */
void cost_node__print(const struct cost_node *node, struct buf *out);

#endif
