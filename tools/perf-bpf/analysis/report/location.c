// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/location.h"

#include "base/pages.h"

#define STACKS_PER_TASK 8192
#define FRAMES_PER_TASK 512

enum {
	CALL_FUNCTION,
	CALL_DETAIL,
	NR_CALL_VALUES
};

/* What one thread has described, and not yet added. */
struct describer {
	struct tuple_drafts drafts;
	ARRAY(struct location) locations; /* one for each draft of a place */

	/* Locations and tuples point into these. */
	struct strpool strings;
	struct arena arena;
};

struct builder {
	struct location_set *set;
	struct profile *profile;
	struct frame_map *map;
	bool shares_locations;
	atomic_bool *is_leaf, *is_in_chain; /* by frame id */
};

void location_set__init(struct location_set *set, const struct path_opts *opts,
			struct workers *workers)
{
	*set = (struct location_set){ .opts = opts, .workers = workers };
}

void location_set__deinit(struct location_set *set)
{
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		struct describer *describer = set->describers[i];

		if (!describer)
			continue;
		tuple_drafts__deinit(&describer->drafts);
		array__deinit(&describer->locations);
		strpool__deinit(&describer->strings);
		arena__deinit(&describer->arena);
		free(describer);
	}
	array__deinit(&set->first_of_place);
	free(set->call_of);
	array__deinit(&set->calls);
	tuple_set__deinit(&set->call_set);
	tuple_set__deinit(&set->places);
	array__deinit(&set->all);
}

void frame_map__deinit(struct frame_map *map)
{
	free(map->frames);
	array__deinit(&map->inlined);
}

/* Emptied for the next task. NULL when out of memory. */
static struct describer *describer_for(struct location_set *set, unsigned int worker)
{
	struct describer *describer = set->describers[worker] ?: calloc(1, sizeof(*describer));

	if (describer) {
		tuple_drafts__clear(&describer->drafts);
		describer->locations.nr = 0;
	}
	return set->describers[worker] = describer;
}

static struct key_subject subject_of(const struct location_set *set, struct describer *describer,
				     const struct location *location)
{
	return (struct key_subject){
		.profile = location->profile,
		.strings = &describer->strings,
		.frame = location->frame,
		.is_in_chain = location->is_in_chain,
		.inlined = location->inlined,
		.opts = &set->opts->layout->key_opts,
	};
}

/* It looks first, so that threads do not take the cache line from one another. */
static inline void mark(atomic_bool *flag)
{
	if (!atomic_load_explicit(flag, memory_order_relaxed))
		atomic_store_explicit(flag, true, memory_order_relaxed);
}

static int mark_used_frames(void *ctx, size_t task, __unused_arg unsigned int worker)
{
	const struct builder *builder = ctx;
	const stack_list *stacks = &builder->profile->stacks;
	struct task_items items = items_of_task(stacks->nr, STACKS_PER_TASK, task);

	for (size_t i = items.first; i < items.end; i++) {
		const struct stack *stack = stacks->items[i];

		mark(&builder->is_leaf[stack->frames[0]]);
		for (u32 level = stack->key.chain_start; level < stack->key.depth; level++)
			mark(&builder->is_in_chain[stack->frames[level]]);
	}
	return 0;
}

static int draft_location(const struct builder *builder, struct describer *describer,
			  const struct frame *frame, bool is_in_chain,
			  const struct source_line *inlined)
{
	const struct path_opts *opts = builder->set->opts;
	struct location *location;
	struct key_subject subject;

	if (inlined) {
		inlined = arena__copy(&describer->arena, inlined, sizeof(*inlined));
		if (!inlined)
			return -ENOMEM;
	}
	if (array__reserve(&describer->locations, 1))
		return -ENOMEM;

	location = &describer->locations.items[describer->locations.nr++];
	*location = (struct location){
		.profile = builder->profile,
		.frame = frame,
		.inlined = inlined,
		.is_in_chain = is_in_chain,
		.gets_row = filter__has_place(opts->filter, &frame->place),
	};
	subject = subject_of(builder->set, describer, location);
	return tuple_drafts__describe(&describer->drafts, &opts->layout->keys[SCOPE_FRAME],
				      &subject);
}

static int draft_levels(const struct builder *builder, struct describer *describer,
			const struct frame *frame)
{
	struct source_line lines[MAX_INLINED];
	int nr = frame__inlines(frame, &frame->place, builder->profile->recording.symbolizer,
				lines);
	int err = min(nr, 0);

	builder->map->frames[frame->id].nr = max(nr, 1);
	for (int i = 0; !err && i < max(nr, 1); i++)
		err = draft_location(builder, describer, frame, true, nr ? &lines[i] : NULL);
	return err;
}

static struct task_items frames_of_task(const struct builder *builder, size_t task)
{
	return items_of_task(profile__nr_frames(builder->profile), FRAMES_PER_TASK, task);
}

static int draft_frames(void *ctx, size_t task, unsigned int worker)
{
	const struct builder *builder = ctx;
	struct describer *describer = describer_for(builder->set, worker);
	struct task_items ids = frames_of_task(builder, task);
	int err = describer ? 0 : -ENOMEM;

	for (size_t id = ids.first; !err && id < ids.end; id++) {
		const struct frame *frame = profile__frame(builder->profile, id);

		if (builder->is_leaf[id])
			err = draft_location(builder, describer, frame, false, NULL);
		if (!err && builder->is_in_chain[id])
			err = draft_levels(builder, describer, frame);
	}
	return err;
}

static int add_location(const struct builder *builder, struct describer *describer, size_t draft,
			u32 *id)
{
	struct location *location = &describer->locations.items[draft];
	struct location_set *set = builder->set;
	const struct tuple *place = tuple_set__intern(&set->places, &describer->drafts, draft);
	u32 *first;

	if (!place || (place->id == set->first_of_place.nr && array__push(&set->first_of_place, 0)))
		return -ENOMEM;

	first = &set->first_of_place.items[place->id];
	*id = *first - 1;
	if (*first && builder->shares_locations &&
	    set->all.items[*id].gets_row == location->gets_row)
		return 0;

	*id = set->all.nr;
	*first = *first ?: *id + 1;
	if (array__push(&set->all, *location))
		return -ENOMEM;
	set->all.items[*id].place = place;
	return 0;
}

static int add_frames(void *ctx, size_t task, unsigned int worker)
{
	const struct builder *builder = ctx;
	struct describer *describer = builder->set->describers[worker];
	struct task_items ids = frames_of_task(builder, task);
	struct frame_map *map = builder->map;
	size_t draft = 0;
	int err = 0;

	for (size_t id = ids.first; !err && id < ids.end; id++) {
		struct frame_locations *frame = &map->frames[id];
		u32 level;

		if (builder->is_leaf[id])
			err = add_location(builder, describer, draft++, &frame->leaf);
		if (frame->nr == 1) {
			err = err ?: add_location(builder, describer, draft++, &frame->first);
			continue;
		}

		frame->first = map->inlined.nr;
		for (u32 i = 0; !err && i < frame->nr; i++) {
			err = add_location(builder, describer, draft++, &level);
			err = err ?: array__push(&map->inlined, level);
		}
	}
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

int location_set__add(struct location_set *set, struct profile *profile, struct frame_map *map)
{
	size_t nr = profile__nr_frames(profile);
	atomic_bool *marks __autofree = calloc(2 * nr + 1, sizeof(*marks));
	struct builder builder = {
		.set = set,
		.profile = profile,
		.map = map,
		.shares_locations = keys_decide_calls(set->opts) && !set->opts->layout->has_modes,
		.is_leaf = marks,
	};

	map->frames = alloc_pages((nr + 1) * sizeof(*map->frames));
	if (!marks || !map->frames)
		return -ENOMEM;
	builder.is_in_chain = marks + nr;

	return workers__run(set->workers, nr_tasks_for(profile->stacks.nr, STACKS_PER_TASK), mark_used_frames, &builder) ?:
		       workers__run_in_order(set->workers, nr_tasks_for(nr, FRAMES_PER_TASK),
					     draft_frames, add_frames, &builder);
}

int location_set__finish(struct location_set *set)
{
	hash_index__deinit(&set->places.index);
	array__deinit(&set->first_of_place);
	set->call_of = calloc(set->all.nr + 1, sizeof(*set->call_of));
	return set->call_of ? 0 : -ENOMEM;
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

static int draft_call(const struct location_set *set, struct describer *describer, u32 id)
{
	struct key_subject subject = subject_of(set, describer, &set->all.items[id]);
	struct key_value values[NR_CALL_VALUES] = {};
	enum call_key key = set->opts->call_key;

	key_subject__function(&subject, &values[CALL_FUNCTION]);
	values[CALL_FUNCTION].object = subject.frame->place.dso_name;
	if (key != CALLS_BY_FUNCTION && values[CALL_FUNCTION].text &&
	    describe_call_detail(&subject, key, &values[CALL_DETAIL]))
		return -ENOMEM;
	return tuple_drafts__add(&describer->drafts, values, NR_CALL_VALUES);
}

static int draft_calls(void *ctx, size_t task, unsigned int worker)
{
	struct location_set *set = ctx;
	struct describer *describer = describer_for(set, worker);
	struct task_items ids = items_of_task(set->all.nr, FRAMES_PER_TASK, task);
	int err = describer ? 0 : -ENOMEM;

	for (size_t id = ids.first; !err && id < ids.end; id++) {
		if (set->call_of[id] == WANTED_CALL)
			err = draft_call(set, describer, id);
	}
	return err;
}

static int add_calls(void *ctx, size_t task, unsigned int worker)
{
	struct location_set *set = ctx;
	struct task_items ids = items_of_task(set->all.nr, FRAMES_PER_TASK, task);

	for (size_t id = ids.first, draft = 0; id < ids.end; id++) {
		const struct tuple *call;

		if (set->call_of[id] != WANTED_CALL)
			continue;
		call = tuple_set__intern(&set->call_set, &set->describers[worker]->drafts, draft++);
		if (!call || (call->id == set->calls.nr && array__push(&set->calls, call)))
			return -ENOMEM;
		atomic_store_explicit(&set->call_of[id], call->id + 1, memory_order_relaxed);
	}
	return 0;
}

int location_set__name_calls(struct location_set *set)
{
	return workers__run_in_order(set->workers, nr_tasks_for(set->all.nr, FRAMES_PER_TASK),
				     draft_calls, add_calls, set);
}
