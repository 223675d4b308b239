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

static int add_wait(struct prog_table *table, const struct stack *stack)
{
	const struct charged_frame *at = charger__innermost(&table->charger, stack);
	const struct callsite *site;
	struct cost *waits;

	if (!at || !at->frame->place.prog)
		return table->charger.err;
	site = charger__callsite(&table->charger, at);
	if (!site || !site->map_id)
		return site ? 0 : -ENOMEM;

	waits = hash_index__find_u64(&table->lock_waits, site->map_id);
	if (!waits) {
		waits = arena__alloc(&table->arena, sizeof(*waits));
		if (!waits || hash_index__add_u64(&table->lock_waits, site->map_id, waits))
			return -ENOMEM;
	}
	cost__add(waits, stack->cost);
	return 0;
}

static int add_waits(struct prog_table *table)
{
	const struct profile *profile = table->charger.profile;

	array__for_each(stack, &profile->stacks) {
		if (cost_scale__counts(&table->scale,
				       profile__event(profile, (*stack)->key.event)) &&
		    is_waiting(*stack, profile) && add_wait(table, *stack))
			return -ENOMEM;
	}
	return 0;
}

struct map_health prog_table__map_health(const struct prog_table *table, u32 id)
{
	const struct cost *waits = hash_index__find_u64(&table->lock_waits, id);
	const struct facts *facts = &prog_table__env(table)->facts;
	double share = waits ? cost_scale__share(&table->scale, *waits) : 0;

	return map_health__of(facts, facts__map(facts, id), sees_waits(table) ? share : NAN);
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
	int err = sees_waits(table) ? add_waits(table) : 0;

	err = err ?: index_troubled(table, &troubled);
	for (size_t i = 0; !err && troubled.nr && i < table->all.nr; i++)
		err = check_row(table, table->all.items[i], &troubled);
	return err;
}
