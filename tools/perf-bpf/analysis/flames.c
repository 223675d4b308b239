// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/flames.h"

/* Far beyond any real stack, and a bound for those who recurse over the tree. */
#define MAX_FLAME_DEPTH 2048

/* A run of ids in builder.ids. */
struct frame_names {
	u32 first, nr;
};

struct step {
	u64 hash; /* of all names up to here */
	u32 name;
};

struct builder {
	struct flames *flames;
	struct profile *profile;
	struct frame_names *frames[2]; /* by id; Java's are tidied in a way of their own */
	name_ids ids;
	struct hash_index comms;

	struct step path[1 + MAX_FLAME_DEPTH]; /* of the stack at hand, from the root */
	u32 depth;
};

static void builder__deinit(struct builder *builder)
{
	free(builder->frames[false]);
	free(builder->frames[true]);
	array__deinit(&builder->ids);
	hash_index__deinit(&builder->comms);
}

void flames__deinit(struct flames *flames)
{
	array__deinit(&flames->nodes);
	array__deinit(&flames->names);
	hash_index__deinit(&flames->node_index);
	hash_index__deinit(&flames->name_index);
	arena__deinit(&flames->arena);
}

bool flame_opts__cut(const struct flame_opts *opts, const struct profile *profile,
		     const struct stack *stack, u32 *first, u32 *end)
{
	/* A chain may start a little away from the sampled address. perf script shows the chain. */
	*first = stack->key.depth > 1 && stack->key.chain_start;
	*end = stack->key.depth;

	while (opts->is_bpf_only && *end &&
	       !frame__is_in_prog(profile__frame(profile, stack->frames[*end - 1])))
		--*end;
	if (*end == 1)
		*first = 0;
	return *end;
}

static inline void extend_path(struct builder *builder, u32 name)
{
	u32 depth = builder->depth;

	if (likely(depth < MAX_FLAME_DEPTH))
		builder->path[++builder->depth] =
			(struct step){ hash_mix(builder->path[depth].hash, name + 1ULL), name };
}

static int enter_comm(struct builder *builder, const char *comm)
{
	struct flame_name *name = hash_index__find_u64(&builder->comms, (uintptr_t)comm);
	u32 id;

	if (!name) {
		if (flames__name_comm(builder->flames, comm, &id))
			return -ENOMEM;
		name = builder->flames->names.items[id];
		if (hash_index__add_u64(&builder->comms, (uintptr_t)comm, name))
			return -ENOMEM;
	}
	extend_path(builder, name->id);
	return 0;
}

static inline int enter_frame(struct builder *builder, u32 frame, bool is_java)
{
	struct frame_names *names = &builder->frames[is_java][frame];

	if (unlikely(!names->nr)) {
		names->first = builder->ids.nr;
		if (flames__name_frame(builder->flames, builder->profile,
				       profile__frame(builder->profile, frame), is_java,
				       &builder->ids))
			return -ENOMEM;
		names->nr = builder->ids.nr - names->first;
	}
	for (u32 i = 0; i < names->nr; i++)
		extend_path(builder, builder->ids.items[names->first + i]);
	return 0;
}

/*
 * Nodes are indexed by a fingerprint of their whole path. Most paths are known but for their last
 * step, if that, so searching from the end misses the cache once or twice and not at every step.
 */
static int find_node(struct builder *builder, u32 *node)
{
	struct flames *flames = builder->flames;
	u32 depth = builder->depth;

	for (*node = 0; depth; depth--) {
		*node = (uintptr_t)hash_index__find_u64(&flames->node_index,
							builder->path[depth].hash);
		if (*node)
			break;
	}

	while (depth++ < builder->depth) {
		const struct step *step = &builder->path[depth];
		struct flame_node entry = { flames->names.items[step->name], *node,
					    .depth = depth };

		*node = flames->nodes.nr;
		if (*node == U32_MAX || array__push(&flames->nodes, entry) ||
		    hash_index__add_u64(&flames->node_index, step->hash, (void *)(uintptr_t)*node))
			return -ENOMEM;
	}
	return 0;
}

static int add_stack(struct builder *builder, const struct stack *stack, enum flame_side side)
{
	bool is_java = stack->key.comm && starts_with(stack->key.comm, "java");
	struct flames *flames = builder->flames;
	u32 first, end, node;
	int err = 0;

	if (!flame_opts__cut(&flames->opts, builder->profile, stack, &first, &end))
		return 0;

	builder->depth = 0;
	if (!flames->opts.is_bpf_only)
		err = enter_comm(builder, stack->key.comm);
	while (!err && end-- > first)
		err = enter_frame(builder, stack->frames[end], is_java);

	err = err ?: find_node(builder, &node);
	if (!err)
		flames->nodes.items[node].total[side] += flames->opts.is_by_period ?
								 stack->cost.period :
								 stack->cost.samples;
	return err;
}

static int add_root(struct flames *flames)
{
	u32 name;

	if (flames->nodes.nr)
		return 0;
	return flames__name_text(flames, "all", FLAME_ROOT, &name) ?:
								     array__push(&flames->nodes,
										 (struct flame_node){ flames->names.items[name] });
}

int flames__add(struct flames *flames, const struct event_choice *chosen, enum flame_side side)
{
	struct profile *profile = chosen->profile;
	size_t nr_frames = profile__nr_frames(profile) + 1;
	struct builder builder __cleanup(builder__deinit) = {
		.flames = flames,
		.profile = profile,
		.frames = { calloc(nr_frames, sizeof(struct frame_names)),
			    calloc(nr_frames, sizeof(struct frame_names)) },
	};
	int err = builder.frames[false] && builder.frames[true] ? add_root(flames) : -ENOMEM;

	for (size_t i = 0; !err && i < profile->stacks.nr; i++) {
		__builtin_prefetch(profile->stacks.items[min(i + 8, profile->stacks.nr - 1)]);
		if (event_choice__has(chosen, profile->stacks.items[i]->key.event))
			err = add_stack(&builder, profile->stacks.items[i], side);
	}
	return err;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(struct flame_name *const *)a)->text,
		      (*(struct flame_name *const *)b)->text);
}

/* Lists the nodes of each name, then deals them out to their parents from the last name back. */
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

	if (add_root(flames))
		return -ENOMEM;
	hash_index__deinit(&flames->node_index);

	nodes = flames->nodes.items;
	array__for_each(node, &flames->nodes)
		node->self = node->total[SIDE_SHOWN];
	for (size_t i = flames->nodes.nr - 1; i; i--) {
		struct flame_node *parent = &nodes[nodes[i].parent];

		nodes[i].leads_to_bpf |= nodes[i].name->kind == FLAME_BPF;
		parent->leads_to_bpf |= nodes[i].leads_to_bpf;
		for (int side = 0; side < NR_SIDES; side++)
			parent->total[side] += nodes[i].total[side];
	}

	array__sort(&flames->names, compare_names);
	for (size_t i = 0; i < flames->names.nr; i++)
		flames->names.items[i]->id = i;
	return link_children(flames);
}
