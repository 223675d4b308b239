// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/export/flames.h"

void flames__deinit(struct flames *flames)
{
	array__deinit(&flames->nodes);
	array__deinit(&flames->names);
	array__deinit(&flames->ends);
	hash_index__deinit(&flames->node_index);
	hash_index__deinit(&flames->name_index);
	arena__deinit(&flames->arena);
}

struct stack_cut stack_cut__of_progs(struct charger *charger, const struct stack *stack)
{
	struct charge_iter iter = charger__walk(charger, stack);
	struct stack_cut cut = { iter.first_caller };
	struct charge charge;

	if (stack__bill(stack))
		cut = (struct stack_cut){ 1, stack__bill(stack)->end, true };
	while (charge_iter__next(&iter, &charge)) {
		if (!charge__is_prog_cost(&charge))
			continue;
		cut.has_sampled = true;
		cut.end = max(cut.end, charge.outermost->index + 1);
	}
	return cut;
}

int flames__add_root(struct flames *flames)
{
	u32 name;

	if (flames->nodes.nr)
		return 0;
	if (flames__name_text(flames, "all", FLAME_ROOT, &name))
		return -ENOMEM;
	return array__push(&flames->nodes, (struct flame_node){ flames->names.items[name] });
}

static int compare_names(const void *left, const void *right)
{
	const struct flame_name *a = *(struct flame_name *const *)left;
	const struct flame_name *b = *(struct flame_name *const *)right;

	return strcmp(a->text, b->text) ?: compare(a->kind, b->kind);
}

/*
 * Links each node into its parent's list of children, in order of name. It groups the nodes by
 * name, and prepends them from the last name to the first.
 */
static int link_children(struct flames *flames)
{
	u32 *of_name __autofree = calloc(flames->names.nr, sizeof(*of_name));
	struct flame_node *nodes = flames->nodes.items;

	if (!of_name)
		return -ENOMEM;

	for (u32 i = 1; i < flames->nodes.nr; i++) {
		nodes[i].next_sibling = of_name[nodes[i].name->id];
		of_name[nodes[i].name->id] = i;
	}
	for (size_t name = flames->names.nr; name--;) {
		for (u32 i = of_name[name], next; i; i = next) {
			next = nodes[i].next_sibling;
			nodes[i].next_sibling = nodes[nodes[i].parent].first_child;
			nodes[nodes[i].parent].first_child = i;
		}
	}
	return 0;
}

int flames__finish(struct flames *flames)
{
	struct flame_node *nodes;

	if (flames__add_root(flames))
		return -ENOMEM;
	hash_index__deinit(&flames->node_index);

	nodes = flames->nodes.items;
	array__for_each(node, &flames->nodes)
		node->self = node->total[SIDE_SHOWN];
	for (size_t i = flames->nodes.nr - 1; i; i--) {
		struct flame_node *parent = &nodes[nodes[i].parent];

		for (int side = 0; side < NR_SIDES; side++)
			parent->total[side] += nodes[i].total[side];
	}

	array__sort(&flames->names, compare_names);
	for (size_t i = 0; i < flames->names.nr; i++)
		flames->names.items[i]->id = i;
	return link_children(flames);
}
