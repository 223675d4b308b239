// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds stacks to the tree. Walking down the tree would miss the cache at every frame, so each node
 * is indexed by a hash of its whole path. The hashes are computed on all threads, and most stacks
 * then need one look-up.
 */
#include "analysis/export/flames.h"

/* Far deeper than any real stack. It bounds the recursion of code that walks the tree. */
#define MAX_FLAME_DEPTH 2048

#define STACKS_PER_TASK 8192
#define LOOK_AHEAD 8

struct frame_names {
	u32 first; /* a name's id if @nr is 1, and otherwise an index into builder.ids */
	u32 nr;
};

struct builder {
	struct flames *flames;
	const struct event_choice *chosen;
	struct profile *profile;
	struct frame_names *frames[2]; /* by id; Java's are tidied in a way of their own */
	name_ids ids;
	struct hash_index comms, symbols, hooks;
	struct hash_index mains; /* by program: the name of its main function */
	struct stack_cut *cuts; /* by stack, with is_bpf_only */
	bool *is_shown; /* by frame id, with is_bpf_only */
	u64 *fingerprints; /* by stack; 0 if it is left out */
};

struct name_path {
	u32 depth;
	u32 names[MAX_FLAME_DEPTH];
};

static void builder__deinit(struct builder *builder)
{
	free(builder->frames[false]);
	free(builder->frames[true]);
	free(builder->cuts);
	free(builder->is_shown);
	free(builder->fingerprints);
	array__deinit(&builder->ids);
	hash_index__deinit(&builder->comms);
	hash_index__deinit(&builder->symbols);
	hash_index__deinit(&builder->hooks);
	hash_index__deinit(&builder->mains);
}

static bool is_java(const char *comm)
{
	return comm && comm[0] == 'j' && starts_with(comm, "java");
}

static int note_main(struct builder *builder, const struct place *place, u32 name)
{
	if (!place->prog || place->func || !builder->cuts || !builder->flames->opts.is_drawn ||
	    hash_index__find_u64(&builder->mains, (uintptr_t)place->prog))
		return 0;
	return hash_index__add_u64(&builder->mains, (uintptr_t)place->prog,
				   builder->flames->names.items[name]);
}

/* The same for frames that are sure to have the same name. 0 if it takes more to tell. */
static u64 likeness_of(const struct frame *frame)
{
	const struct place *place = &frame->place;
	u64 object = frame->at.dso ? (uintptr_t)place->dso_path : 0;

	if (place->prog || (place->symbol && frame->kind == FRAME_UNWOUND))
		return 0;
	if (place->symbol)
		return (u64)(uintptr_t)place->symbol << 2;
	return object << 2 | 2 | (frame->cpumode == PERF_RECORD_MISC_KERNEL);
}

static int name_frame(struct builder *builder, const struct frame *frame, bool for_java)
{
	struct frame_names *names = &builder->frames[for_java][frame->id];
	u64 likeness = for_java ? 0 : likeness_of(frame);
	const struct frame_names *like = hash_index__find_u64(&builder->symbols, likeness);

	if (like) {
		*names = *like;
		return 0;
	}

	names->first = builder->ids.nr;
	if (flames__name_frame(builder->flames, builder->profile, frame, for_java, &builder->ids) ||
	    note_main(builder, &frame->place, builder->ids.items[names->first]))
		return -ENOMEM;
	names->nr = builder->ids.nr - names->first;
	if (names->nr == 1)
		names->first = builder->ids.items[--builder->ids.nr];
	return likeness ? hash_index__add_u64(&builder->symbols, likeness, names) : 0;
}

static int name_frames(struct builder *builder, bool for_java)
{
	size_t nr = profile__nr_frames(builder->profile);
	int err = 0;

	builder->frames[for_java] = calloc(nr + 1, sizeof(struct frame_names));
	if (!builder->frames[for_java])
		return -ENOMEM;
	for (size_t id = 0; !err && id < nr; id++) {
		if (!builder->is_shown || builder->is_shown[id])
			err = name_frame(builder, profile__frame(builder->profile, id), for_java);
	}
	return err;
}

static inline const struct stack *stack_at(const struct builder *builder, size_t index)
{
	const stack_list *stacks = &builder->profile->stacks;

	prefetch(stacks->items[min(index + LOOK_AHEAD, stacks->nr - 1)]);
	return stacks->items[index];
}

static int name_comms(struct builder *builder)
{
	struct flames *flames = builder->flames;

	for (size_t i = 0; i < builder->profile->stacks.nr; i++) {
		const char *comm = stack_at(builder, i)->key.comm;
		u32 id;

		if (hash_index__find_u64(&builder->comms, (uintptr_t)comm))
			continue;
		if (flames__name_comm(flames, comm, &id) ||
		    hash_index__add_u64(&builder->comms, (uintptr_t)comm,
					flames->names.items[id]) ||
		    (is_java(comm) && !builder->frames[true] && name_frames(builder, true)))
			return -ENOMEM;
	}
	return 0;
}

static int name_hooks(struct builder *builder)
{
	array__for_each(stack, &builder->profile->stacks) {
		const struct bill *bill = stack__bill(*stack);
		struct buf text __autobuf = {};
		u32 id;

		if (!bill || hash_index__find_u64(&builder->hooks, (uintptr_t)bill->prog))
			continue;
		bill__print_frame(bill, &text);
		if (text.err ||
		    flames__name_text(builder->flames, buf__string(&text), FLAME_BPF, &id) ||
		    hash_index__add_u64(&builder->hooks, (uintptr_t)bill->prog,
					builder->flames->names.items[id]))
			return -ENOMEM;
	}
	return 0;
}

/*
 * Done up front on one thread, because a charger cannot be shared by the threads that name the
 * stacks.
 */
static int cut_to_progs(struct builder *builder)
{
	struct charger charger __cleanup(charger__deinit);
	size_t nr = builder->profile->stacks.nr;

	builder->cuts = calloc(nr + 1, sizeof(*builder->cuts));
	builder->is_shown = calloc(profile__nr_frames(builder->profile) + 1, sizeof(bool));
	if (charger__init(&charger, builder->profile) || !builder->cuts || !builder->is_shown)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		const struct stack *stack = stack_at(builder, i);

		builder->cuts[i] = stack_cut__of_progs(&charger, stack);
		for (u32 at = 0; at < builder->cuts[i].end; at++)
			builder->is_shown[stack->frames[at]] = true;
	}
	return charger.err;
}

static inline void extend(struct name_path *path, u32 name)
{
	if (likely(path->depth < MAX_FLAME_DEPTH))
		path->names[path->depth++] = name;
}

static inline void extend_by_frame(struct name_path *path, const struct builder *builder,
				   struct frame_names names)
{
	if (likely(names.nr == 1))
		extend(path, names.first);
	for (u32 i = 0; names.nr > 1 && i < names.nr; i++)
		extend(path, builder->ids.items[names.first + i]);
}

/*
 * A sample in a subprogram's first instructions lacks the frame of its caller. Putting it under the main
 * function makes that as wide as the program's total.
 */
static inline void extend_by_main(struct name_path *path, const struct builder *builder,
				  u32 outermost)
{
	const struct place *place = &profile__frame(builder->profile, outermost)->place;
	const struct flame_name *name = hash_index__find_u64(&builder->mains,
							     (uintptr_t)place->prog);

	if (name && place->func)
		extend(path, name->id);
}

/* The path stays empty if the stack is left out. */
static inline void trace(const struct builder *builder, size_t index, struct name_path *path)
{
	const struct stack *stack = stack_at(builder, index);
	const struct frame_names *frames = builder->frames[is_java(stack->key.comm)];
	struct stack_cut cut = builder->cuts ? builder->cuts[index] : stack_cut__of_chain(stack);
	const struct bill *bill = builder->hooks.nr ? stack__bill(stack) : NULL;
	const struct flame_name *comm, *hook;

	path->depth = 0;
	if (!event_choice__has(builder->chosen, stack->key.event))
		return;

	if (!builder->cuts) {
		comm = hash_index__find_u64(&builder->comms, (uintptr_t)stack->key.comm);
		extend(path, comm->id);

		/* Now and then the kernel gives an empty chain, and perf script shows no frame. */
		if (event__has(builder->chosen->event, PERF_SAMPLE_CALLCHAIN))
			cut.has_sampled = !stack->key.chain_start;
	}

	/* A frame of our own stands just outside a hook, and says whose it is. */
	if (bill) {
		for (; cut.end > max(bill->end, cut.first); cut.end--)
			extend_by_frame(path, builder, frames[stack->frames[cut.end - 1]]);
		hook = hash_index__find_u64(&builder->hooks, (uintptr_t)bill->prog);
		extend(path, hook->id);
	} else if (builder->mains.nr && cut.end) {
		extend_by_main(path, builder, stack->frames[cut.end - 1]);
	}

	for (u32 i = cut.end; i-- > cut.first;)
		extend_by_frame(path, builder, frames[stack->frames[i]]);
	if (cut.has_sampled)
		extend_by_frame(path, builder, frames[stack->frames[0]]);
}

static inline u64 next_fingerprint(u64 parent, u32 name)
{
	return hash_mix(parent, name + 1ULL) | 1;
}

static int take_fingerprints(void *ctx, size_t task, __unused_arg unsigned int worker)
{
	struct builder *builder = ctx;
	size_t end = min((task + 1) * STACKS_PER_TASK, builder->profile->stacks.nr);
	struct name_path path;

	for (size_t i = task * STACKS_PER_TASK; i < end; i++) {
		u64 fingerprint = 0;

		trace(builder, i, &path);
		for (u32 depth = 0; depth < path.depth; depth++)
			fingerprint = next_fingerprint(fingerprint, path.names[depth]);
		builder->fingerprints[i] = fingerprint;
	}
	return 0;
}

static u32 find_node(const struct flames *flames, u64 fingerprint)
{
	return (uintptr_t)hash_index__find_u64(&flames->node_index, fingerprint);
}

static int add_nodes(struct flames *flames, const struct name_path *path, u32 *node)
{
	u64 fingerprints[1 + MAX_FLAME_DEPTH];
	u32 depth;

	fingerprints[0] = 0;
	for (depth = 0; depth < path->depth; depth++) {
		fingerprints[depth + 1] = next_fingerprint(fingerprints[depth], path->names[depth]);
		hash_index__prefetch(&flames->node_index, hash_u64(fingerprints[depth + 1]));
	}

	while (depth && !(*node = find_node(flames, fingerprints[depth])))
		depth--;

	for (; depth < path->depth; depth++) {
		struct flame_node entry = { flames->names.items[path->names[depth]], *node,
					    .depth = depth + 1 };

		*node = flames->nodes.nr;
		if (*node == U32_MAX || array__push(&flames->nodes, entry) ||
		    hash_index__add_u64(&flames->node_index, fingerprints[depth + 1],
					(void *)(uintptr_t)*node))
			return -ENOMEM;
	}
	return 0;
}

static int count_stacks(struct builder *builder, enum flame_side side)
{
	struct flames *flames = builder->flames;
	struct name_path path;

	for (size_t i = 0; i < builder->profile->stacks.nr; i++) {
		const struct stack *stack = stack_at(builder, i);
		u64 weight = flame_opts__weigh(&flames->opts, stack->cost);
		u32 node;

		hash_index__prefetch(&flames->node_index,
				     hash_u64(builder->fingerprints[i + LOOK_AHEAD]));
		if (!builder->fingerprints[i])
			continue;

		node = find_node(flames, builder->fingerprints[i]);
		if (!node) {
			trace(builder, i, &path);
			if (add_nodes(flames, &path, &node))
				return -ENOMEM;
		}
		flames->nodes.items[node].total[side] += weight;
		if (flames->opts.keeps_ends &&
		    array__push(&flames->ends, ((struct flame_end){ stack, node })))
			return -ENOMEM;
	}
	return 0;
}

int flames__add(struct flames *flames, const struct event_choice *chosen, enum flame_side side)
{
	struct workers *workers = chosen->profile->recording.session.workers;
	size_t nr = chosen->profile->stacks.nr;
	size_t nr_tasks = round_up(nr, STACKS_PER_TASK) / STACKS_PER_TASK;
	struct builder builder __cleanup(builder__deinit) = {
		.flames = flames,
		.chosen = chosen,
		.profile = chosen->profile,
		.fingerprints = calloc(nr + LOOK_AHEAD, sizeof(u64)),
	};
	int err = builder.fingerprints ? flames__add_root(flames) : -ENOMEM;

	if (!err && flames->opts.is_bpf_only)
		err = cut_to_progs(&builder);
	err = err ?: name_frames(&builder, false);
	err = err ?: name_comms(&builder);

	/* Plain folded stacks stay as perf and its collapser would have them. */
	if (!err && (flames->opts.is_bpf_only || flames->opts.is_drawn))
		err = name_hooks(&builder);
	err = err ?: workers__run(workers, nr_tasks, take_fingerprints, &builder);
	return err ?: count_stacks(&builder, side);
}

int flames__add_unsampled(struct flames *flames, const struct unsampled_progs *progs)
{
	struct name_path path = { 2 };

	array__for_each(prog, &progs->all) {
		u32 node = 0;

		if (flames__name_text(flames, UNSAMPLED_FRAME, FLAME_COMM, &path.names[0]) ||
		    flames__name_text(flames, prog->symbol, FLAME_BPF, &path.names[1]) ||
		    add_nodes(flames, &path, &node))
			return -ENOMEM;
		flames->nodes.items[node].total[SIDE_SHOWN] += flame_opts__weigh(&flames->opts,
										 prog->cost);
	}
	return 0;
}
