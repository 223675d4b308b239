// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/progs/stages.h"

/* A stage with so much of the program, and with several stages in it, tells nothing by its name. */
#define WRAPPER_SHARE 0.9

static bool is_inside_namesake(const struct cost_node *node)
{
	for (const struct cost_node *outer = node->parent; outer->name; outer = outer->parent) {
		if (streq(outer->name, node->name))
			return true;
	}
	return false;
}

static int compare_sums(const void *left, const void *right)
{
	const struct stage_sum *a = left, *b = right;

	return compare(b->total.period, a->total.period) ?: strcmp(a->name, b->name);
}

int stages__sum_up(const struct cost_node *root, stage_sums *sums)
{
	struct hash_index numbers __cleanup(hash_index__deinit) = {};

	cost_node__for_each(node, root, 0) {
		u64 hash = hash_string(node->name);
		uintptr_t number = (uintptr_t)hash_index__first(&numbers, hash);
		struct stage_sum *sum;

		if (!number && (array__push(sums, (struct stage_sum){ node->name }) ||
				hash_index__add(&numbers, hash, (void *)sums->nr)))
			return -ENOMEM;

		sum = &sums->items[(number ?: sums->nr) - 1];
		sum->is_inlined |= node->is_inlined;
		cost__add(&sum->self, node->self);
		if (!is_inside_namesake(node))
			cost__add(&sum->total, node->total);
	}
	array__sort(sums, compare_sums);
	return 0;
}

static u64 period_under(const struct cost_node *stage, const struct stage_cost *costs, size_t nr)
{
	u64 period = 0;

	for (size_t i = 0; i < nr; i++) {
		const struct cost_node *node = costs[i].stage;

		while (node->depth > stage->depth)
			node = node->parent;
		period += node == stage ? costs[i].period : 0;
	}
	return period;
}

/* NULL if the line costs more in @parent itself than in any child. */
static const struct cost_node *costliest_child(const struct cost_node *parent,
					       const struct stage_cost *costs, size_t nr)
{
	const struct cost_node *best = NULL;
	u64 most = 0;

	for (size_t i = 0; i < nr; i++)
		most += costs[i].stage == parent ? costs[i].period : 0;

	/* They are in order, so the rest are soon too small to matter. */
	for (const struct cost_node *child = parent->child; child && child->total.period > most;
	     child = child->sibling) {
		u64 period = period_under(child, costs, nr);

		if (period > most) {
			most = period;
			best = child;
		}
	}
	return best;
}

static bool is_wrapper(const struct cost_node *stage, const struct cost_node *root)
{
	return stage->child && stage->child->sibling &&
	       (double)stage->total.period >= WRAPPER_SHARE * (double)root->total.period;
}

const struct cost_node *stages__of_line(const struct cost_node *root,
					const struct stage_cost *costs, size_t nr)
{
	const struct cost_node *stage = costliest_child(root, costs, nr), *inner;

	while (stage && (stage->depth == 1 || is_wrapper(stage, root)) &&
	       (inner = costliest_child(stage, costs, nr)))
		stage = inner;
	return stage && stage->depth > 1 ? stage : NULL;
}
