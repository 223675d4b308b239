// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/path.h"

#include "analysis/bpf/charge.h"

enum {
	CALL_FUNCTION,
	CALL_DETAIL,
	NR_CALL_VALUES
};

/* Where a frame's locations are, once they are known. */
struct frame_locations {
	u32 leaf; /* its id plus one */
	u32 first; /* an id if @nr is 1, and otherwise an index into builder.inlined */
	u32 nr;
};

/* Stacks are processed in batches, so that the cache misses of their look-ups overlap. */
#define BATCH 32

/* A path under construction. It may turn out to equal one that we have. */
struct draft {
	struct cost cost;
	const struct tuple *thread;
	u32 event, leaf, depth;
	size_t chain; /* an index into builder.chains */
	u64 hash;
	bool has_new_location;
};

struct builder {
	struct path_set *set;
	struct profile *profile;
	const struct path_opts *opts;
	const u32 *events;
	struct charger charger;
	bool shares_locations;
	struct frame_locations *frames;
	u32 nr_frames_seen;
	ARRAY(u32) inlined;
	ARRAY(u32) chains;
};

void path_set__finish(struct path_set *set)
{
	hash_index__deinit(&set->path_index);
	hash_index__deinit(&set->tuples.index);
	array__deinit(&set->first_locations);
}

void path_set__deinit(struct path_set *set)
{
	path_set__finish(set);
	arena__deinit(&set->arena);
	strpool__deinit(&set->strings);
	tuple_set__deinit(&set->calls);
	tuple_set__deinit(&set->tuples);
	array__deinit(&set->locations);
	array__deinit(&set->paths);
}

void call__print(const struct tuple *call, struct buf *out)
{
	const struct key_value *function = &call->values[CALL_FUNCTION];
	const char *detail = call->values[CALL_DETAIL].text;

	if (!function->text) {
		buf__puts(out, function->number ? "0x" : "");
		buf__hex(out, function->number, 0, ' ');
		return;
	}

	buf__text(out, function->text);
	if (detail)
		buf__textf(out, " %s", detail);
	buf__puts(out, function->is_inlined ? " (inlined)" : "");
}

/* Within one object this is perf's order: the highest address first. */
int call__compare(const struct tuple *a, const struct tuple *b)
{
	const struct sort_key by_number = { .by_number = true };
	int order = 0;

	for (size_t i = 0; !order && i < NR_CALL_VALUES; i++)
		order = sort_key__compare(&by_number, &b->values[i], &a->values[i]);
	return order;
}

static int describe_call_detail(const struct key_subject *subject, enum call_key key,
				struct key_value *detail)
{
	struct buf text __autobuf = {};

	detail->number = key == CALLS_BY_ADDRESS ? subject->frame->at.addr : 0;
	detail->text = key_subject__srcline(subject);
	if (detail->text && !*detail->text) {
		if (key == CALLS_BY_ADDRESS)
			buf__printf(&text, "+%llu", subject->frame->place.offset);
		else
			buf__puts(&text, "??:0");
		if (text.err)
			return text.err;
		detail->text = strpool__intern(subject->strings, buf__string(&text));
	}
	return detail->text ? 0 : -ENOMEM;
}

int path_set__name_call(struct path_set *set, struct location *location, enum call_key key)
{
	struct key_subject subject = { location->profile,
				       &set->strings,
				       .frame = location->frame,
				       .is_in_chain = location->is_in_chain,
				       .inlined = location->inlined,
				       .opts = set->key_opts };
	struct key_value values[NR_CALL_VALUES] = {};

	key_subject__function(&subject, &values[CALL_FUNCTION]);
	values[CALL_FUNCTION].object = location->frame->place.dso_name;
	if (key != CALLS_BY_FUNCTION && values[CALL_FUNCTION].text &&
	    describe_call_detail(&subject, key, &values[CALL_DETAIL]))
		return -ENOMEM;

	location->call = tuple_set__intern(&set->calls, values, NR_CALL_VALUES);
	return location->call ? 0 : -ENOMEM;
}

static int add_location(const struct builder *builder, struct location location, u32 *id)
{
	struct path_set *set = builder->set;
	u32 *first;

	while (set->first_locations.nr <= location.place->id) {
		if (array__push(&set->first_locations, 0))
			return -ENOMEM;
	}

	first = &set->first_locations.items[location.place->id];
	*id = *first - 1;
	if (*first && builder->shares_locations &&
	    set->locations.items[*id].gets_row == location.gets_row)
		return 0;

	*id = set->locations.nr;
	*first = *first ?: *id + 1;
	if (location.inlined) {
		location.inlined = arena__copy(&set->arena, location.inlined,
					       sizeof(*location.inlined));
		if (!location.inlined)
			return -ENOMEM;
	}
	return array__push(&set->locations, location);
}

static int find_location(const struct builder *builder, const struct frame *frame, bool is_in_chain,
			 const struct source_line *inlined, u32 *id)
{
	struct key_subject subject = { builder->profile,   &builder->set->strings,
				       .frame = frame,	   .is_in_chain = is_in_chain,
				       .inlined = inlined, .opts = builder->set->key_opts };
	struct location location = {
		.profile = builder->profile,
		.frame = frame,
		.inlined = inlined,
		.is_in_chain = is_in_chain,
		.gets_row = filter__has_place(builder->opts->filter, &frame->place),
	};
	int err = tuple_set__describe(&builder->set->tuples,
				      &builder->opts->layout->keys[SCOPE_FRAME], &subject,
				      &location.place);

	return err ?: add_location(builder, location, id);
}

static int find_chain_locations(struct builder *builder, const struct frame *frame,
				struct frame_locations *locations)
{
	struct source_line lines[MAX_INLINED];
	int nr = frame__inlines(frame, &frame->place, builder->profile->recording.symbolizer,
				lines);
	int err = 0;

	if (nr < 0)
		return nr;

	locations->nr = max(nr, 1);
	if (nr <= 1)
		return find_location(builder, frame, true, nr ? lines : NULL, &locations->first);

	locations->first = builder->inlined.nr;
	for (int i = 0; !err && i < nr; i++) {
		u32 id;

		err = find_location(builder, frame, true, &lines[i], &id);
		err = err ?: array__push(&builder->inlined, id);
	}
	return err;
}

static int translate_chain(struct builder *builder, const struct stack *stack)
{
	for (u32 i = stack->key.chain_start; i < stack->key.depth; i++) {
		struct frame_locations *locations = &builder->frames[stack->frames[i]];
		u32 *end;

		if (unlikely(!locations->nr)) {
			const struct frame *frame = profile__frame(builder->profile,
								   stack->frames[i]);
			int err = find_chain_locations(builder, frame, locations);

			if (err)
				return err;
		}
		if (array__reserve(&builder->chains, locations->nr))
			return -ENOMEM;

		end = &builder->chains.items[builder->chains.nr];
		if (likely(locations->nr == 1))
			*end = locations->first;
		else
			memcpy(end, &builder->inlined.items[locations->first],
			       locations->nr * sizeof(u32));
		builder->chains.nr += locations->nr;
	}
	return 0;
}

static int translate_leaf(struct builder *builder, u32 frame_id, u32 *location_id)
{
	struct frame_locations *locations = &builder->frames[frame_id];

	if (!locations->leaf) {
		int err = find_location(builder, profile__frame(builder->profile, frame_id), false,
					NULL, location_id);

		if (err)
			return err;
		locations->leaf = *location_id + 1;
	}
	*location_id = locations->leaf - 1;
	return 0;
}

static int translate(struct builder *builder, const struct stack *stack, struct draft *draft)
{
	struct path_set *set = builder->set;
	struct key_subject subject = { builder->profile, &set->strings, stack, &builder->charger,
				       .opts = set->key_opts };
	size_t nr_locations = set->locations.nr;
	int err;

	draft->cost = stack->cost;
	draft->event = builder->events[stack->key.event];
	draft->chain = builder->chains.nr;
	err = tuple_set__describe(&set->tuples, &builder->opts->layout->keys[SCOPE_STACK], &subject,
				  &draft->thread);
	err = err ?: translate_leaf(builder, stack->frames[0], &draft->leaf);
	err = err ?: translate_chain(builder, stack);
	if (err)
		return err;

	draft->depth = builder->chains.nr - draft->chain;
	draft->has_new_location = set->locations.nr > nr_locations;
	draft->hash = hash_mix(hash_mix(draft->thread->id, draft->event), (u64)draft->leaf << 32);
	draft->hash = hash_bytes(draft->hash, &builder->chains.items[draft->chain],
				 draft->depth * sizeof(u32));
	hash_index__prefetch(&set->path_index, draft->hash);
	return 0;
}

static int count_path(struct path_set *set, const struct draft *draft, const u32 *chain)
{
	size_t size = draft->depth * sizeof(u32);
	struct path *path;

	hash_index__for_each(path, &set->path_index, draft->hash) {
		if (path->thread == draft->thread && path->event == draft->event &&
		    path->leaf == draft->leaf && path->depth == draft->depth &&
		    !memcmp(path->locations, chain, size)) {
			cost__add(&path->cost, draft->cost);
			return 0;
		}
	}

	path = arena__alloc(&set->arena, sizeof(*path) + size);
	if (!path || array__push(&set->paths, path))
		return -ENOMEM;
	*path = (struct path){ draft->cost, draft->thread, draft->event, draft->leaf,
			       draft->depth };
	memcpy(path->locations, chain, size);

	/*
	 * Save the look-up: a path with a new location rarely comes again. If it does, it gets a
	 * second entry, and the rows still add up.
	 */
	return draft->has_new_location ? 0 : hash_index__add(&set->path_index, draft->hash, path);
}

/*
 * Without frame pointers, most frames are stray numbers that come only once. Frames are numbered in
 * the order of the stacks, so those that are new follow the last that was seen.
 */
static void prefetch_new_places(struct builder *builder, u32 nr_frames)
{
	struct path_set *set = builder->set;
	struct key_subject subject = { builder->profile, &set->strings, .is_in_chain = true,
				       .opts = set->key_opts };

	for (; builder->nr_frames_seen < nr_frames; builder->nr_frames_seen++) {
		subject.frame = profile__frame(builder->profile, builder->nr_frames_seen);
		if (!subject.frame->at.dso)
			tuple_set__prefetch(&set->tuples, &builder->opts->layout->keys[SCOPE_FRAME],
					    &subject);
	}
}

static int add_batch(struct builder *builder, struct stack *const *stacks, size_t nr)
{
	struct path_set *set = builder->set;
	struct draft drafts[BATCH];
	u32 nr_frames = 0;
	int err = 0;

	for (size_t i = 0; i < nr; i++) {
		for (u32 level = 0; level < stacks[i]->key.depth; level++) {
			prefetch(&builder->frames[stacks[i]->frames[level]]);
			nr_frames = max(nr_frames, stacks[i]->frames[level] + 1);
		}
	}
	prefetch_new_places(builder, nr_frames);

	builder->chains.nr = 0;
	for (size_t i = 0; !err && i < nr; i++)
		err = translate(builder, stacks[i], &drafts[i]);
	for (size_t i = 0; !err && i < nr; i++)
		prefetch(hash_index__first(&set->path_index, drafts[i].hash));
	for (size_t i = 0; !err && i < nr; i++)
		err = count_path(set, &drafts[i], &builder->chains.items[drafts[i].chain]);
	return err;
}

/* Frames with the same keys can be one location, unless a graph would tell them apart. */
static bool keys_decide_calls(const struct path_opts *opts)
{
	array__for_each(field, &opts->layout->keys[SCOPE_FRAME]) {
		if (streq(field->key->name, "sym") && opts->call_key == CALLS_BY_FUNCTION)
			return true;
	}
	return !opts->names_calls;
}

int path_set__add(struct path_set *set, struct profile *profile, const u32 *events,
		  const struct path_opts *opts)
{
	struct frame_locations *frames __autofree = calloc(profile__nr_frames(profile) + 1,
							   sizeof(*frames));
	struct builder builder = { set,
				   profile,
				   opts,
				   events,
				   .shares_locations = keys_decide_calls(opts) &&
						       !opts->layout->has_modes,
				   .frames = frames };
	int err = frames ? array__reserve(&builder.chains, 1) : -ENOMEM;

	set->key_opts = &opts->layout->key_opts;
	if (!err && (opts->layout->details & BY_CHAIN))
		err = charger__init(&builder.charger, profile);
	for (size_t i = 0; !err && i < profile->stacks.nr; i += BATCH)
		err = add_batch(&builder, &profile->stacks.items[i],
				min(profile->stacks.nr - i, BATCH));

	charger__deinit(&builder.charger);
	array__deinit(&builder.chains);
	array__deinit(&builder.inlined);
	return err;
}
