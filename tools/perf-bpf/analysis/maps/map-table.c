// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/maps/map-table.h"

static const struct facts *facts_of(const struct map_table *table)
{
	return &prog_table__env(&table->progs)->facts;
}

static struct map_row *add_row(struct map_table *table, u32 id, const char *name)
{
	struct map_row *row = arena__alloc(&table->arena, sizeof(*row));

	if (!name || !row || array__push(&table->rows, row) ||
	    hash_index__add_u64(&table->by_id, id, row))
		return NULL;
	*row = (struct map_row){ id, name };
	return row;
}

static int add_costs(struct map_table *table)
{
	array__for_each(cost, &table->costs.all) {
		struct map_row *row = add_row(table, (*cost)->id, (*cost)->name);

		if (!row)
			return -ENOMEM;
		row->cost = *cost;
	}
	return 0;
}

static int add_users(struct map_table *table)
{
	array__for_each(user, &table->progs.all) {
		const struct prog *prog = (*user)->prog;
		const void *id;

		for (u32 i = 0; prog && (id = prog__item(prog, PROG_MAP_IDS, i)); i++) {
			struct map_row *row = hash_index__find_u64(&table->by_id,
								   load_u32(id, false));

			if (row && array__push(&row->users, *user))
				return -ENOMEM;
		}
	}
	return 0;
}

static int add_inner_map(struct map_table *table, const struct map_facts *map)
{
	const struct map_row *outer = hash_index__find_u64(&table->by_id, map->outer_id);
	struct map_row *row = hash_index__find_u64(&table->by_id, map->id);

	if (!outer || outer == row)
		return 0;
	if (!row)
		row = add_row(table, map->id,
			      *map->name ? map->name :
					   arena__printf(&table->arena, "#%u", map->id));
	if (!row)
		return -ENOMEM;

	array__for_each(user, &outer->users) {
		if (array__push(&row->users, *user))
			return -ENOMEM;
	}
	return 0;
}

static int compare_users(const void *a, const void *b)
{
	return compare((*(struct prog_row *const *)a)->id, (*(struct prog_row *const *)b)->id);
}

static void sort_users(prog_rows *users)
{
	size_t kept = 0;

	array__sort(users, compare_users);
	array__for_each(user, users) {
		if (!kept || users->items[kept - 1] != *user)
			users->items[kept++] = *user;
	}
	users->nr = kept;
}

static const struct owner *find_owner(const struct map_table *table, const struct map_row *row)
{
	const struct map_facts *map = row->health.map, *outer;

	array__for_each(user, &row->users) {
		if ((*user)->owner)
			return (*user)->owner;
	}
	outer = map ? facts__map(facts_of(table), map->outer_id) : NULL;
	return map && map->holder ? map->holder : outer ? outer->holder : NULL;
}

/* No samples mean no time only if we could have had some. A call on an inner map counts for the outer. */
static bool could_be_sampled(const struct map_table *table, const struct map_row *row)
{
	const struct map_facts *map = facts__map(facts_of(table), row->id);
	bool is_seen = !row->users.nr || table->costs.scale.sees_irqs_off;

	if (!table->costs.nsec_per_period || !row->cost)
		return false;
	array__for_each(user, &row->users)
		is_seen |= !(*user)->has_irqs_off;
	return row->cost->total.samples || (is_seen && !(map && map->outer_id));
}

static void finish_row(const struct map_table *table, struct map_row *row)
{
	const struct cost_scale *scale = &table->costs.scale;

	sort_users(&row->users);
	row->share = could_be_sampled(table, row) ? cost_scale__share(scale, row->cost->total) :
						    NAN;
	row->health = prog_table__map_health(&table->progs, row->id);
	row->owner = find_owner(table, row);
}

/* Leaves out our own maps, and those that a loader made for a moment to see what the kernel can do. */
static bool is_shown(const struct map_row *row)
{
	const struct map_facts *map = row->health.map;

	if (!map && !(row->share > 0))
		return false;
	array__for_each(user, &row->users) {
		if (!(*user)->is_ours)
			return true;
	}
	return !row->users.nr && map && (!(map->use.flags & MAP_IS_GONE) || map->use.peak);
}

static double or_less_than_any(double value)
{
	return isnan(value) ? -1 : value;
}

static int compare_rows(const void *left, const void *right)
{
	const struct map_row *a = *(struct map_row *const *)left;
	const struct map_row *b = *(struct map_row *const *)right;
	int order = map_health__compare(&a->health, &b->health);

	order = order ?: compare(fmax(b->share, 0), fmax(a->share, 0));
	order = order ?:
			compare(or_less_than_any(b->health.used_part),
				or_less_than_any(a->health.used_part));
	return order ?: compare(a->id, b->id);
}

int map_table__init(struct map_table *table, struct profile *profile,
		    const struct word_list *selectors)
{
	struct progs_opts all = { .with_idle = true, .selectors = &(struct word_list){} };
	size_t kept = 0;
	int err;

	*table = (struct map_table){};
	err = prog_table__init(&table->progs, profile, &all);
	err = err ?: map_costs__init(&table->costs, profile, selectors);
	err = err ?: add_costs(table) ?: add_users(table);
	for (size_t i = 0; !err && i < facts_of(table)->maps.nr; i++)
		err = add_inner_map(table, facts_of(table)->maps.items[i]);
	if (err)
		return err;

	array__for_each(row, &table->rows) {
		finish_row(table, *row);
		if (is_shown(*row))
			table->rows.items[kept++] = *row;
		else
			array__deinit(&(*row)->users);
	}
	table->rows.nr = kept;
	array__sort(&table->rows, compare_rows);
	return 0;
}

void map_table__deinit(struct map_table *table)
{
	array__for_each(row, &table->rows)
		array__deinit(&(*row)->users);
	array__deinit(&table->rows);
	hash_index__deinit(&table->by_id);
	arena__deinit(&table->arena);
	map_costs__deinit(&table->costs);
	prog_table__deinit(&table->progs);
}
