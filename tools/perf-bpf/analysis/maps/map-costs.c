// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/maps/map-costs.h"

#include "analysis/bpf/prog-name.h"
#include "env/select.h"

/* Each type of map has its own helpers, such as htab_lru_map_update_elem. The first match counts. */
static const struct {
	const char *word;
	enum map_operation operation;
} operations[] = {
	{ "delete", MAP_DELETE },      { "_pop_", MAP_DELETE },	 { "update", MAP_UPDATE },
	{ "_push_", MAP_UPDATE },      { "lookup", MAP_LOOKUP }, { "_peek_", MAP_LOOKUP },
	{ "storage_get", MAP_LOOKUP },
};

static enum map_operation operation_of(const char *helper)
{
	for (size_t i = 0; helper && i < ARRAY_SIZE(operations); i++) {
		if (strstr(helper, operations[i].word))
			return operations[i].operation;
	}
	return MAP_OTHER;
}

static const struct perf_env *env_of(const struct map_costs *costs)
{
	return profile__env(costs->charger.profile);
}

/*
 * Finds or adds map @id. @prog is a program that uses it, whose BTF has the map's full name. If
 * @prog is NULL, the recording must describe the map. Returns NULL when out of memory.
 */
static struct map_cost *map_of(struct map_costs *costs, u32 id, const struct prog *prog)
{
	struct map_cost *map = hash_index__find_u64(&costs->by_id, id);

	if (map)
		return map;
	map = arena__alloc(&costs->arena, sizeof(*map));
	if (!map || array__push(&costs->all, map) || hash_index__add_u64(&costs->by_id, id, map))
		return NULL;

	map->id = id;
	map->facts = facts__map(&env_of(costs)->facts, id);
	if (prog)
		return callsites__map_name(&costs->charger.sites, prog, id, &map->name) ? NULL :
											  map;

	map->name = *map->facts->name ? map->facts->name : arena__printf(&costs->arena, "#%u", id);
	return map->name ? map : NULL;
}

static bool is_chosen(const struct map_costs *costs, const struct prog *prog,
		      const struct word_list *selectors)
{
	if (!selectors->words.nr)
		return !bpf_name__is_ours(prog->info.name);
	return prog__is_selected(prog, env_of(costs), selectors);
}

static int list_maps(struct map_costs *costs, const struct word_list *selectors)
{
	struct prog_tree progs = env_of(costs)->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		const void *id;

		if (!is_chosen(costs, prog, selectors))
			continue;
		for (u32 i = 0; (id = prog__item(prog, PROG_MAP_IDS, i)); i++) {
			if (!map_of(costs, load_u32(id, false), prog))
				return -ENOMEM;
		}
	}
	array__for_each(facts, &env_of(costs)->facts.maps) {
		if (selectors->words.nr || bpf_name__is_ours((*facts)->name))
			continue;
		if (!map_of(costs, (*facts)->id, NULL))
			return -ENOMEM;
	}
	return 0;
}

/* Orders calls by program, file, line and helper. A look-up and its inlined part are one call. */
static int compare_places(const struct map_call *a, const struct map_call *b)
{
	int order = compare(a->prog->info.id, b->prog->info.id);

	order = order ?: strcmp(a->line.file ?: "", b->line.file ?: "");
	order = order ?: compare(a->line.line, b->line.line);
	order = order ?: compare(a->operation, b->operation);
	return order || a->operation == MAP_LOOKUP ? order :
						     strcmp(a->helper ?: "", b->helper ?: "");
}

static int add_call(struct map_cost *map, const struct map_call *call)
{
	cost__add(&map->total, call->cost);
	cost__add(&map->by_operation[call->operation], call->cost);

	array__for_each(known, &map->calls) {
		if (!compare_places(known, call)) {
			cost__add(&known->cost, call->cost);
			if (known->helper && ends_with(known->helper, "(inlined)"))
				known->helper = call->helper;
			return 0;
		}
	}
	return array__push(&map->calls, *call);
}

/* What one call in one program cost. */
struct caller {
	const struct frame *frame;
	const struct callsite *site;
	struct cost cost;
};

struct callers {
	ARRAY(struct caller *) all;
	struct hash_index by_frame;
};

static void callers__deinit(struct callers *callers)
{
	array__deinit(&callers->all);
	hash_index__deinit(&callers->by_frame);
}

static int charge_caller(struct map_costs *costs, const struct caller *caller)
{
	const struct frame *frame = caller->frame;
	const struct callsite *site = caller->site;
	struct map_call call = { frame->place.prog, .cost = caller->cost };
	struct map_cost *map;

	if (!site->map_id)
		return 0;

	call.helper = site->callee;
	call.operation = operation_of(site->callee);
	map = map_of(costs, site->map_id, call.prog);
	if (!map || symbolizer__lines(costs->charger.profile->recording.symbolizer,
				      frame__site(frame), &call.line, 1) < 0)
		return -ENOMEM;
	return add_call(map, &call);
}

/* Only the innermost program's call counts, so a map does not pay for a callback that it runs. */
static int add_stack(struct map_costs *costs, struct callers *callers, const struct stack *stack)
{
	const struct charged_frame *at = charger__innermost(&costs->charger, stack);
	struct caller *caller;
	u64 key;

	if (!at || !at->frame->place.prog)
		return costs->charger.err;

	/* One frame can be both sampled and, after a skid, a caller. */
	key = (uintptr_t)at->frame + !at->callee;
	caller = hash_index__find_u64(&callers->by_frame, key);
	if (!caller) {
		caller = arena__alloc(&costs->arena, sizeof(*caller));
		if (!caller || array__push(&callers->all, caller) ||
		    hash_index__add_u64(&callers->by_frame, key, caller))
			return -ENOMEM;
		*caller = (struct caller){ at->frame, charger__callsite(&costs->charger, at) };
	}
	cost__add(&caller->cost, stack->cost);
	return caller->site ? 0 : -ENOMEM;
}

static int charge_calls(struct map_costs *costs, const struct word_list *selectors)
{
	const struct profile *profile = costs->charger.profile;
	struct callers callers __cleanup(callers__deinit) = {};

	array__for_each(stack, &profile->stacks) {
		if (cost_scale__counts(&costs->scale,
				       profile__event(profile, (*stack)->key.event)) &&
		    add_stack(costs, &callers, *stack))
			return -ENOMEM;
	}
	array__for_each(caller, &callers.all) {
		if (is_chosen(costs, (*caller)->frame->place.prog, selectors) &&
		    charge_caller(costs, *caller))
			return -ENOMEM;
	}
	return 0;
}

static int compare_calls(const void *left, const void *right)
{
	const struct map_call *a = left, *b = right;

	return compare(b->cost.period, a->cost.period) ?: compare_places(a, b);
}

static int compare_maps(const void *left, const void *right)
{
	const struct map_cost *a = *(struct map_cost *const *)left;
	const struct map_cost *b = *(struct map_cost *const *)right;
	int order = compare(b->total.period, a->total.period);

	order = order ?: compare(b->facts ? b->facts->memory : 0, a->facts ? a->facts->memory : 0);
	return order ?: compare(a->id, b->id);
}

int map_costs__init(struct map_costs *costs, struct profile *profile,
		    const struct word_list *selectors)
{
	const struct cost_scale *scale = &costs->scale;
	int err;

	*costs = (struct map_costs){};
	cost_scale__init(&costs->scale, profile);
	if (scale->has_chains && scale->nsec_per_sample)
		costs->nsec_per_period = 1 / (scale->ghz ?: 1);

	err = charger__init(&costs->charger, profile) ?: list_maps(costs, selectors);
	if (!err && costs->nsec_per_period)
		err = charge_calls(costs, selectors);

	array__for_each(map, &costs->all)
		array__sort(&(*map)->calls, compare_calls);
	array__sort(&costs->all, compare_maps);
	return err;
}

void map_costs__deinit(struct map_costs *costs)
{
	array__for_each(map, &costs->all)
		array__deinit(&(*map)->calls);
	array__deinit(&costs->all);
	hash_index__deinit(&costs->by_id);
	arena__deinit(&costs->arena);
	charger__deinit(&costs->charger);
}
