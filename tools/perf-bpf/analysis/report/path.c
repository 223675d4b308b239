// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/path.h"

#include "analysis/bpf/charge.h"
#include "base/pages.h"

#define STACKS_PER_TASK 256

/* A look-up has two steps that miss the cache. Each is prefetched this many stacks ahead. */
#define AHEAD 8

/* A path under construction. It may turn out to equal one that we have. */
struct draft {
	u32 group, leaf, depth;
	u32 newest; /* the highest id among its locations */
	size_t chain; /* an index into translator.chains */
	u64 hash;
};

/* Each thread has its own. */
struct translator {
	struct draft drafts[STACKS_PER_TASK];
	ARRAY(u32) chains;
};

struct known_group {
	struct stack_key key;
	u32 group; /* its id plus one, or 0 */
};

struct builder {
	struct path_set *set;
	struct profile *profile;
	const struct event_slot *slots;
	struct frame_map map;
	struct translator *translators[MAX_WORKERS];

	/* For the keys of SCOPE_STACK, which only one thread at a time can describe. */
	struct charger charger;
	struct tuple_drafts threads;
	bool key_decides_group; /* they look at nothing but a stack's key */
	struct known_group known[256];
};

void path_set__init(struct path_set *set, const struct path_opts *opts, struct workers *workers)
{
	*set = (struct path_set){};
	location_set__init(&set->locations, opts, workers);
}

/* A counting sort, so each group's paths stay in the order of memory. */
static int sort_by_group(struct path_set *set)
{
	struct path **sorted = alloc_pages((set->paths.nr + 1) * sizeof(*sorted));
	u32 end = 0;

	if (!sorted)
		return -ENOMEM;
	array__for_each(group, &set->groups)
		group->first_path = end += group->nr_paths;
	for (size_t i = set->paths.nr; i--;)
		sorted[--set->groups.items[set->paths.items[i]->group].first_path] =
			set->paths.items[i];

	free(set->paths.items);
	set->paths.items = sorted;
	set->paths.room = set->paths.nr;
	return 0;
}

int path_set__finish(struct path_set *set)
{
	hash_index__deinit(&set->path_index);
	hash_index__deinit(&set->threads.index);
	array__deinit(&set->newest_groups);
	return location_set__finish(&set->locations) ?: sort_by_group(set);
}

void path_set__deinit(struct path_set *set)
{
	array__deinit(&set->paths);
	array__deinit(&set->groups);
	hash_index__deinit(&set->path_index);
	array__deinit(&set->newest_groups);
	arena__deinit(&set->arena);
	strpool__deinit(&set->strings);
	tuple_set__deinit(&set->threads);
	location_set__deinit(&set->locations);
}

static int translate(const struct frame_map *map, const struct stack *stack,
		     struct translator *translator, struct draft *draft)
{
	u32 leaf = map->frames[stack->frames[0]].leaf, newest = leaf;
	u64 hash = hash_u64(leaf);

	draft->chain = translator->chains.nr;
	for (u32 i = stack->key.chain_start; i < stack->key.depth; i++) {
		const struct frame_locations *frame = &map->frames[stack->frames[i]];
		const u32 *ids = likely(frame->nr == 1) ? &frame->first :
							  &map->inlined.items[frame->first];

		for (u32 level = 0; level < frame->nr; level++) {
			if (array__push(&translator->chains, ids[level]))
				return -ENOMEM;
			hash = hash_mix(hash, ids[level]);
			newest = max(newest, ids[level]);
		}
	}
	draft->leaf = leaf;
	draft->depth = translator->chains.nr - draft->chain;
	draft->newest = newest;
	draft->hash = hash;
	return 0;
}

static size_t stacks_of_task(const struct builder *builder, size_t task, struct stack ***stacks)
{
	struct task_items items = items_of_task(builder->profile->stacks.nr, STACKS_PER_TASK, task);

	*stacks = builder->profile->stacks.items + items.first;
	return items.end - items.first;
}

static int translate_stacks(void *ctx, size_t task, unsigned int worker)
{
	struct builder *builder = ctx;
	struct translator *translator = builder->translators[worker];
	struct stack **stacks;
	size_t nr = stacks_of_task(builder, task, &stacks);
	int err;

	translator = builder->translators[worker] = translator ?: calloc(1, sizeof(*translator));
	if (!translator)
		return -ENOMEM;

	translator->chains.nr = 0;
	err = array__reserve(&translator->chains, 1);
	for (size_t i = 0; !err && i < nr; i++)
		err = translate(&builder->map, stacks[i], translator, &translator->drafts[i]);
	return err;
}

/* Returns its id plus one, or 0 when out of memory. */
static u32 group_of(struct path_set *set, const struct tuple *thread, u32 hist)
{
	u32 *newest;

	if (thread->id == set->newest_groups.nr && array__push(&set->newest_groups, 0))
		return 0;

	newest = &set->newest_groups.items[thread->id];
	for (u32 at = *newest; at; at = set->groups.items[at - 1].older) {
		if (set->groups.items[at - 1].hist == hist)
			return at;
	}
	if (array__push(&set->groups, (struct path_group){ thread, hist, *newest }))
		return 0;
	return *newest = set->groups.nr;
}

static int describe_group(struct builder *builder, const struct stack *stack, u32 *group)
{
	struct path_set *set = builder->set;
	const struct layout *layout = set->locations.opts->layout;
	struct key_subject subject = { builder->profile, &set->strings, stack, &builder->charger,
				       .opts = &layout->key_opts };
	const struct tuple *thread;
	int err;

	tuple_drafts__clear(&builder->threads);
	err = tuple_drafts__describe(&builder->threads, &layout->keys[SCOPE_STACK], &subject);
	if (err)
		return err;

	thread = tuple_set__intern(&set->threads, &builder->threads, 0);
	*group = thread ? group_of(set, thread, builder->slots[stack->key.event].hist) : 0;
	return *group ? 0 : -ENOMEM;
}

static bool has_same_thread(const struct stack_key *a, const struct stack_key *b)
{
	return a->comm == b->comm && a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu &&
	       a->event == b->event;
}

static int find_group(struct builder *builder, const struct stack *stack, struct draft *draft)
{
	const struct stack_key *key = &stack->key;
	u64 hash = hash_mix((uintptr_t)key->comm, key->pid + key->tid + key->cpu + key->event);
	struct known_group *known = &builder->known[hash % ARRAY_SIZE(builder->known)];

	if (!builder->key_decides_group || !known->group || !has_same_thread(&known->key, key)) {
		int err = describe_group(builder, stack, &known->group);

		if (err)
			return err;
		known->key = *key;
	}
	draft->group = known->group - 1;
	draft->hash = hash_mix(draft->hash,
			       (u64)draft->group << 32 | builder->slots[key->event].member);
	hash_index__prefetch(&builder->set->path_index, draft->hash);
	return 0;
}

static struct path *find_path(const struct path_set *set, const struct draft *draft, u32 member,
			      const u32 *chain)
{
	struct path *path;

	hash_index__for_each(path, &set->path_index, draft->hash) {
		if (path->group == draft->group && path->member == member &&
		    path->leaf == draft->leaf && path->depth == draft->depth &&
		    !memcmp(path->locations, chain, draft->depth * sizeof(u32)))
			break;
	}
	return path;
}

static int count_path(const struct builder *builder, const struct stack *stack,
		      const struct draft *draft, const u32 *chain)
{
	struct path_set *set = builder->set;
	u32 member = builder->slots[stack->key.event].member;
	bool is_new = draft->newest >= set->nr_locations_seen;
	struct path *path = is_new ? NULL : find_path(set, draft, member, chain);

	if (path) {
		cost__add(&path->cost, stack->cost);
		return 0;
	}

	path = arena__alloc(&set->arena, offsetof(struct path, locations[draft->depth]));
	if (!path || array__push(&set->paths, path))
		return -ENOMEM;
	set->groups.items[draft->group].nr_paths++;
	path->cost = stack->cost;
	path->group = draft->group;
	path->member = member;
	path->leaf = draft->leaf;
	path->depth = draft->depth;
	memcpy(path->locations, chain, draft->depth * sizeof(u32));

	/*
	 * Keep the index small: a path with a new location rarely comes again. If it does, it gets a
	 * second entry, and the rows still add up.
	 */
	if (!is_new)
		return hash_index__add(&set->path_index, draft->hash, path);
	set->nr_locations_seen = draft->newest + 1;
	return 0;
}

static int count_paths(void *ctx, size_t task, unsigned int worker)
{
	struct builder *builder = ctx;
	struct translator *translator = builder->translators[worker];
	struct draft *drafts = translator->drafts;
	struct stack **stacks;
	size_t nr = stacks_of_task(builder, task, &stacks);
	int err = 0;

	/* An index before the start wraps around, and so fails the same test as one past the end. */
	for (size_t i = 0; !err && i < nr + 2 * AHEAD; i++) {
		size_t last = i - 2 * AHEAD;

		if (i < nr)
			err = find_group(builder, stacks[i], &drafts[i]);
		if (i - AHEAD < nr)
			prefetch(hash_index__first(&builder->set->path_index,
						   drafts[i - AHEAD].hash));
		if (!err && last < nr)
			err = count_path(builder, stacks[last], &drafts[last],
					 &translator->chains.items[drafts[last].chain]);
	}
	return err;
}

static bool key_decides_group(const struct layout *layout)
{
	array__for_each(field, &layout->keys[SCOPE_STACK]) {
		if (field->key->details & ~(BY_COMM | BY_PID | BY_TID | BY_CPU))
			return false;
	}
	return true;
}

int path_set__add(struct path_set *set, struct profile *profile, const struct event_slot *slots)
{
	const struct layout *layout = set->locations.opts->layout;
	struct builder builder = { set, profile, slots,
				   .key_decides_group = key_decides_group(layout) };
	int err = location_set__add(&set->locations, profile, &builder.map);

	if (!err && (layout->details & BY_CHAIN))
		err = charger__init(&builder.charger, profile);
	if (!err)
		err = workers__run_in_order(set->locations.workers,
					    nr_tasks_for(profile->stacks.nr, STACKS_PER_TASK),
					    translate_stacks, count_paths, &builder);

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (builder.translators[i])
			array__deinit(&builder.translators[i]->chains);
		free(builder.translators[i]);
	}
	tuple_drafts__deinit(&builder.threads);
	charger__deinit(&builder.charger);
	frame_map__deinit(&builder.map);
	return err;
}
