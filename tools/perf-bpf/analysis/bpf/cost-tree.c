// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/cost-tree.h"

/* Far deeper than any real stack. Anything further in counts for the node at this depth. */
#define MAX_TREE_DEPTH 256

#define UNKNOWN "[unknown]"

void cost_trees__deinit(struct cost_trees *trees)
{
	hash_index__deinit(&trees->index);
	arena__deinit(&trees->arena);
}

/* Finds or adds the child that is like @key. NULL when out of memory, or if @parent is. */
static struct cost_node *child_like(struct cost_trees *trees, struct cost_node *parent,
				    struct cost_node key)
{
	u64 hash = hash_mix(hash_mix(hash_pointer(parent), hash_string(key.name)),
			    hash_pointer(key.file) + 2ULL * key.line + key.is_inlined);
	struct cost_node *node = hash_index__first(&trees->index, hash);

	if (node || !parent || parent->depth == MAX_TREE_DEPTH)
		return node ?: parent;

	key.parent = parent;
	key.sibling = parent->child;
	key.depth = parent->depth + 1;
	node = arena__copy(&trees->arena, &key, sizeof(key));
	if (!node || hash_index__add(&trees->index, hash, node))
		return NULL;
	return parent->child = node;
}

/* With @steps_out, each real function that the path passes belongs to the next frame outwards. */
static void charge_path(struct cost_node *leaf, const struct stack *stack, bool is_self,
			const struct charged_frame *at, bool steps_out)
{
	if (is_self)
		cost__add(&leaf->self, stack->cost);
	for (struct cost_node *node = leaf; node; node = node->parent) {
		cost__add(&node->total, stack->cost);
		if (stack->cost.period >= node->max_period) {
			node->max_period = stack->cost.period;
			node->frame = at->frame;
		}
		if (steps_out && !node->is_inlined && at->outer)
			at = at->outer;
	}
}

/* Steps down to @frame's innermost stage. @site is where it was called from, and becomes its line. */
static struct cost_node *enter_frame(struct cost_trees *trees, struct cost_node *node,
				     struct symbolizer *symbolizer, const struct frame *frame,
				     struct source_line *site)
{
	struct source_line lines[MAX_INLINED];
	int nr = symbolizer__lines(symbolizer, frame__site(frame), lines, MAX_INLINED);

	if (nr < 0)
		return NULL;
	if (!nr)
		lines[nr++] = (struct source_line){ bpf_symbol__name(frame->place.symbol) };

	while (nr-- > 0) {
		node = child_like(trees, node,
				  (struct cost_node){ lines[nr].function ?: UNKNOWN, site->file,
						      site->line, lines[nr].is_inlined });
		*site = lines[nr];
	}
	return node;
}

struct cost_node *cost_trees__add_stages(struct cost_trees *trees, struct cost_node *root,
					 const struct charger *charger, const struct stack *stack,
					 const struct charged_frame *at,
					 const struct charged_frame *last)
{
	const struct frame *frames[MAX_TREE_DEPTH];
	struct source_line site = {};
	struct cost_node *node = root;
	size_t nr = 0;

	for (const struct charged_frame *next = at; next != last->outer && nr < MAX_TREE_DEPTH;
	     next = next->outer)
		frames[nr++] = next->frame;
	while (node && nr--)
		node = enter_frame(trees, node, charger->profile->recording.symbolizer, frames[nr],
				   &site);
	if (node)
		charge_path(node, stack, !at->callee, at, true);
	return node;
}

int cost_trees__add_inlined(struct cost_trees *trees, struct cost_node *root,
			    const struct inlined_path *path, const struct stack *stack,
			    const struct charged_frame *at)
{
	struct cost_node *node = child_like(trees, root, (struct cost_node){ path->function });
	const struct inlined_call *calls[MAX_INLINED];
	size_t nr = 0;

	for (const struct inlined_call *call = path->call; call && nr < MAX_INLINED;
	     call = inlines__outer(path->inlines, call))
		calls[nr++] = call;
	while (nr--)
		node = child_like(trees, node,
				  (struct cost_node){ calls[nr]->function, calls[nr]->file,
						      calls[nr]->line, true });
	if (node)
		charge_path(node, stack, !at->callee, at, false);
	return node ? 0 : -ENOMEM;
}

int cost_trees__add_helper(struct cost_trees *trees, struct cost_node *root,
			   struct charger *charger, const struct stack *stack,
			   const struct charge *charge)
{
	const struct charged_frame *at = charge->frames;
	const struct callsite *site = charger__callsite(charger, at);
	struct cost_node *node = root;

	if (!site || site->kind == CALLSITE_NONE)
		return site ? 0 : -ENOMEM;

	/* A helper that ends in a jump to another function is missing from the call chain. */
	if (site->kind == CALLSITE_HELPER && site->callee &&
	    (!at->callee || !streq(site->callee, at->callee->place.symbol ?: "")))
		node = child_like(trees, node, (struct cost_node){ site->callee });

	for (u32 i = at->index; node && i-- > 0;) {
		const struct frame *frame = profile__frame(charger->profile, stack->frames[i]);

		if (!i || i >= charge->first_caller)
			node = child_like(trees, node,
					  (struct cost_node){ frame->place.symbol ?: UNKNOWN });
	}
	if (node)
		charge_path(node, stack, true, at, false);
	return node ? 0 : -ENOMEM;
}

static int compare_nodes(const void *left, const void *right)
{
	const struct cost_node *a = *(struct cost_node *const *)left;
	const struct cost_node *b = *(struct cost_node *const *)right;
	int order = compare(b->total.period, a->total.period) ?: strcmp(a->name, b->name);

	return order ?: strcmp(a->file ?: "", b->file ?: "") ?: compare(a->line, b->line);
}

int cost_node__sort(struct cost_node *root)
{
	ARRAY(struct cost_node *) children __autofree_array = {};

	for (struct cost_node *child = root->child; child; child = child->sibling) {
		if (array__push(&children, child) || cost_node__sort(child))
			return -ENOMEM;
	}
	array__sort(&children, compare_nodes);

	root->child = NULL;
	while (children.nr) {
		struct cost_node *child = children.items[--children.nr];

		child->sibling = root->child;
		root->child = child;
	}
	return 0;
}

const struct cost_node *cost_node__next(const struct cost_node *root, const struct cost_node *node,
					u64 least_period)
{
	if (node->child && node->child->total.period >= least_period)
		return node->child;
	for (; node != root; node = node->parent) {
		if (node->sibling && node->sibling->total.period >= least_period)
			return node->sibling;
	}
	return NULL;
}

void cost_node__print(const struct cost_node *node, struct buf *out)
{
	buf__printf(out, "%s%s", node->name, node->is_inlined ? " (inlined)" : "");
}
