// SPDX-License-Identifier: GPL-2.0-only
/* Which of each program's maps are in trouble. */
#include "analysis/progs/progs.h"

/* Only an NMI can sample a wait for a map's lock, since interrupts are off. */
static bool sees_waits(const struct prog_table *table)
{
	return table->scale.sees_irqs_off && table->scale.is_time && table->scale.has_chains;
}

static bool is_waiting(const struct stack *stack, const struct profile *profile)
{
	const char *name = profile__frame(profile, stack->frames[0])->place.symbol;

	return name &&
	       (strstr(name, "spin_lock_slowpath") || streq(name, "resilient_tas_spin_lock"));
}

struct lock_costs {
	struct cost waiting, changing;
};

static int add_stack(struct prog_table *table, const struct stack *stack)
{
	const struct charged_frame *at = charger__innermost(&table->charger, stack);
	const struct callsite *site;
	struct lock_costs *costs;

	if (!at || !at->frame->place.prog)
		return table->charger.err;
	site = charger__callsite(&table->charger, at);
	if (!site || !site->map_id || strstr(site->callee ?: "", "lookup"))
		return site ? 0 : -ENOMEM;

	costs = hash_index__find_u64(&table->lock_costs, site->map_id);
	if (!costs) {
		costs = arena__alloc(&table->arena, sizeof(*costs));
		if (!costs || hash_index__add_u64(&table->lock_costs, site->map_id, costs))
			return -ENOMEM;
	}
	cost__add(&costs->changing, stack->cost);
	if (is_waiting(stack, table->charger.profile))
		cost__add(&costs->waiting, stack->cost);
	return 0;
}

static bool has_traced_waits(const struct facts *facts)
{
	array__for_each(map, &facts->maps) {
		if ((*map)->use.counts.lock_nsec)
			return true;
	}
	return false;
}

/* Without traced waits, only the samples of waits matter, and those are quick to pick out. */
static int add_stacks(struct prog_table *table)
{
	const struct profile *profile = table->charger.profile;
	bool wants_all = has_traced_waits(&profile__env(profile)->facts);

	if (!wants_all && !sees_waits(table))
		return 0;
	array__for_each(stack, &profile->stacks) {
		if (cost_scale__counts(&table->scale,
				       profile__event(profile, (*stack)->key.event)) &&
		    (wants_all || is_waiting(*stack, profile)) && add_stack(table, *stack))
			return -ENOMEM;
	}
	return 0;
}

struct map_health prog_table__map_health(const struct prog_table *table, u32 id)
{
	static const struct lock_costs none;
	const struct lock_costs *costs = hash_index__find_u64(&table->lock_costs, id) ?: &none;
	const struct facts *facts = &prog_table__env(table)->facts;
	struct map_samples samples = {
		sees_waits(table) ? cost_scale__share(&table->scale, costs->waiting) : NAN,
		table->scale.is_time ? cost_scale__share(&table->scale, costs->changing) : NAN,
	};

	return map_health__of(facts, facts__map(facts, id), samples);
}

/* The key for a troubled map that is in map @id. A program knows only the outer one. */
static u64 inside(u32 id)
{
	return id | BIT(32);
}

static int index_troubled(struct prog_table *table, struct hash_index *troubled)
{
	array__for_each(entry, &prog_table__env(table)->facts.maps) {
		const struct map_facts *facts = *entry;
		struct troubled_map found = { .health = prog_table__map_health(table, facts->id) };
		struct troubled_map *map;

		if (!found.health.troubles)
			continue;
		map = arena__copy(&table->arena, &found, sizeof(found));
		if (!map || hash_index__add_u64(troubled, facts->id, map))
			return -ENOMEM;
		if (!facts->outer_id || facts->outer_id == facts->id)
			continue;

		/* Thousands may be in one, and one of them tells the story. */
		if (!hash_index__find_u64(troubled, inside(facts->outer_id)) &&
		    hash_index__add_u64(troubled, inside(facts->outer_id), map))
			return -ENOMEM;
	}
	return 0;
}

static int add_to_row(struct prog_table *table, struct prog_row *row, struct troubled_map *map)
{
	if (!map || map->last_user == row)
		return 0;
	map->last_user = row;
	if (!map->name &&
	    callsites__map_name(&table->charger.sites, row->prog, map->health.map->id, &map->name))
		return -ENOMEM;
	return array__push(&row->troubled_maps, map);
}

static int compare_maps(const void *left, const void *right)
{
	const struct map_health *a = &(*(struct troubled_map *const *)left)->health;
	const struct map_health *b = &(*(struct troubled_map *const *)right)->health;

	return map_health__compare(a, b) ?: compare(a->map->id, b->map->id);
}

static int check_row(struct prog_table *table, struct prog_row *row,
		     const struct hash_index *troubled)
{
	const void *item;

	for (u32 i = 0; row->prog && (item = prog__item(row->prog, PROG_MAP_IDS, i)); i++) {
		u32 id = load_u32(item, false);

		if (add_to_row(table, row, hash_index__find_u64(troubled, id)) ||
		    add_to_row(table, row, hash_index__find_u64(troubled, inside(id))))
			return -ENOMEM;
	}
	array__sort(&row->troubled_maps, compare_maps);
	return 0;
}

int prog_table__find_troubled_maps(struct prog_table *table)
{
	struct hash_index troubled __cleanup(hash_index__deinit) = {};
	int err = add_stacks(table);

	err = err ?: index_troubled(table, &troubled);
	for (size_t i = 0; !err && troubled.nr && i < table->all.nr; i++)
		err = check_row(table, table->all.items[i], &troubled);
	return err;
}
