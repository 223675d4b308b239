// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/hists.h"

#define AHEAD 4

static const struct event *slot_event(const struct hists *hists, size_t index)
{
	struct event_slot slot = hists->slots.items[index];

	return hists->all.items[slot.hist].members.items[slot.member].event;
}

static int add_slot(struct hists *hists, const struct event *event, bool joins_last)
{
	struct hist *hist;

	if ((!joins_last || !hists->all.nr) && array__push(&hists->all, (struct hist){}))
		return -ENOMEM;

	hist = &hists->all.items[hists->all.nr - 1];
	if (!hist->members.nr && event->nr_members > 1 && hists->opts.grouping != GROUP_NONE)
		hist->group_name = event->group_name ?: "anon group";
	if (array__push(&hists->slots, (struct event_slot){ hists->all.nr - 1, hist->members.nr }))
		return -ENOMEM;
	return array__push(&hist->members, (struct member){ event });
}

static bool has_groups(const struct event_list *events)
{
	array__for_each(event, &events->all) {
		if ((*event)->nr_members > 1)
			return true;
	}
	return false;
}

/*
 * Finds the table for an event among the @nr_known of earlier profiles, or else returns the index
 * of a new one.
 */
static size_t find_slot(const struct hists *hists, const char *name, bool *taken, size_t nr_known)
{
	for (size_t i = 0; i < nr_known; i++) {
		if (!taken[i] && streq(slot_event(hists, i)->name, name)) {
			taken[i] = true;
			return i;
		}
	}
	return hists->slots.nr;
}

static int assign_slots(struct hists *hists, const struct profile *profile, u32 *slots)
{
	const struct event_list *events = &profile__env(profile)->events;
	bool is_one_group = hists->opts.grouping == GROUP_ALL && !has_groups(events);
	size_t nr_known = hists->slots.nr, group_end = 0;
	bool *taken __autofree = calloc(nr_known + 1, sizeof(*taken));

	if (!taken)
		return -ENOMEM;

	for (size_t i = 0; i < events->all.nr; i++) {
		const struct event *event = events->all.items[i];
		struct event_slot slot;

		slots[i] = find_slot(hists, event->name, taken, nr_known);
		if (slots[i] == hists->slots.nr) {
			if (add_slot(hists, event, is_one_group || i < group_end))
				return -ENOMEM;
			if (event->nr_members > 1 && hists->opts.grouping != GROUP_NONE)
				group_end = i + event->nr_members;
		}

		slot = hists->slots.items[slots[i]];
		cost__add(&hists->all.items[slot.hist].members.items[slot.member].total,
			  profile->totals.items[i].all);
	}
	return 0;
}

static int add_profile(struct hists *hists, struct profile *profile)
{
	u32 *slots __autofree = calloc(profile->totals.nr + 1, sizeof(*slots));
	int err = slots ? assign_slots(hists, profile, slots) : -ENOMEM;

	return err ?: path_set__add(&hists->paths, profile, slots, &hists->opts.paths);
}

static struct row *new_row(struct hists *hists, const struct row *key)
{
	struct hist *hist = &hists->all.items[key->hist];
	struct row *row = arena__alloc(&hists->arena,
				       sizeof(*row) + hist->members.nr * sizeof(row->costs[0]));

	if (!row || array__push(&hist->rows, row))
		return NULL;
	*row = *key;
	return row;
}

static bool has_key(const struct row *row, const struct row *key)
{
	return !memcmp(row->tuples, key->tuples, sizeof(key->tuples)) && row->hist == key->hist;
}

static struct row *find_row(struct hists *hists, const struct row *key)
{
	struct row *row, **first = &hists->first_rows[key->tuples[SCOPE_FRAME]->id];
	u64 hash = hash_mix(hash_pointer(key->tuples[SCOPE_FRAME]),
			    (uintptr_t)key->tuples[SCOPE_STACK] << 16 | key->hist);

	if (!*first)
		return *first = new_row(hists, key);
	if (has_key(*first, key))
		return *first;

	hash_index__for_each(row, &hists->other_rows, hash) {
		if (has_key(row, key))
			return row;
	}
	row = new_row(hists, key);
	return row && !hash_index__add(&hists->other_rows, hash, row) ? row : NULL;
}

static inline struct row *row_for(struct hists *hists, const struct path *path, u32 location_id)
{
	struct location *location = &hists->paths.locations.items[location_id];
	u32 hist = hists->slots.items[path->event].hist;
	struct row *last = location->last_row;

	if (!last || last->tuples[SCOPE_STACK] != path->thread || last->hist != hist)
		location->last_row = find_row(hists,
					      &(struct row){ { path->thread, location->place },
							     hist,
							     location_id });
	return location->last_row;
}

static int visit_rows_of(struct hists *hists, const struct path *path, const bool *wanted,
			 row_fn fn, void *ctx)
{
	bool inwards = hists->opts.callers_first;
	u32 stamp = ++hists->stamp;
	struct row *row;
	int err = 0;

	if (wanted[path->leaf]) {
		row = row_for(hists, path, path->leaf);
		if (!row)
			return -ENOMEM;
		row->stamp = stamp;
		err = fn(ctx, row, path, true, path->depth);
	}

	for (u32 left = path->depth; !err && left && hists->opts.paths.layout->children; left--) {
		u32 index = inwards ? left - 1 : path->depth - left;

		if (!wanted[path->locations[index]])
			continue;
		row = row_for(hists, path, path->locations[index]);
		if (!row)
			return -ENOMEM;

		/* A function that recurs counts once. */
		if (row->stamp != stamp)
			err = fn(ctx, row, path, false, left);
		row->stamp = stamp;
	}
	return err;
}

/* Prefetches the two cache misses of each path: its locations, and then their rows. */
static void look_ahead(const struct path_set *set, size_t index)
{
	const struct location *locations = set->locations.items;
	const struct path *near, *far;

	if (index + 2 * AHEAD >= set->paths.nr)
		return;
	near = set->paths.items[index + AHEAD];
	far = set->paths.items[index + 2 * AHEAD];

	prefetch(&locations[far->leaf].last_row);
	for (u32 i = 0; i < far->depth; i++)
		prefetch(&locations[far->locations[i]].last_row);
	prefetch(locations[near->leaf].last_row);
	for (u32 i = 0; i < near->depth; i++)
		prefetch(locations[near->locations[i]].last_row);
}

int hists__visit_rows(struct hists *hists, const bool *places, row_fn fn, void *ctx)
{
	const struct path_set *set = &hists->paths;
	bool *wanted __autofree = malloc(set->locations.nr + 1);
	int err = wanted ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < set->locations.nr; i++) {
		const struct location *location = &set->locations.items[i];

		wanted[i] = location->gets_row && (!places || places[location->place->id]);
	}
	for (size_t i = 0; !err && i < set->paths.nr; i++) {
		if (!places)
			look_ahead(set, i);
		err = visit_rows_of(hists, set->paths.items[i], wanted, fn, ctx);
	}
	return err;
}

static int charge_row(void *ctx, struct row *row, const struct path *path, bool is_self, u32 depth)
{
	const struct hists *hists = ctx;
	struct row_cost *cost = &row->costs[hists->slots.items[path->event].member];

	if (is_self)
		cost__add(&cost->self, path->cost);
	cost__add(&cost->total, path->cost);
	row->max_depth = max(row->max_depth, depth);
	return 0;
}

u64 row__measure(const struct row *row, size_t member, enum field_kind kind)
{
	const struct row_cost *costs = &row->costs[member];
	const struct cost *cost = measures[kind].includes_callees ? &costs->total : &costs->self;

	if (measures[kind].cpumode)
		return row->mode_periods ?
			       row->mode_periods[member * NR_MODES + kind - FIELD_KERNEL] :
			       0;
	return measures[kind].counts_samples ? cost->samples : cost->period;
}

int hists__init(struct hists *hists, const struct profiles *profiles, const struct hists_opts *opts)
{
	int err = 0;

	*hists = (struct hists){
		.opts = *opts,
		.workers = profiles->all.items[0]->recording.session.workers,
	};
	array__for_each(profile, &profiles->all)
		err = err ?: add_profile(hists, *profile);
	path_set__finish(&hists->paths);

	hists->first_rows = calloc(hists->paths.tuples.nr + 1, sizeof(*hists->first_rows));
	if (!hists->first_rows)
		return -ENOMEM;

	err = err ?: hists__visit_rows(hists, NULL, charge_row, hists);
	array__for_each(hist, &hists->all)
		err = err ?: hists__sort(hists, hist);
	return err;
}

void hists__deinit(struct hists *hists)
{
	array__for_each(hist, &hists->all) {
		array__deinit(&hist->members);
		array__deinit(&hist->rows);
	}
	for (size_t i = 0; i < MAX_WORKERS; i++)
		arena__deinit(&hists->call_arenas[i]);
	arena__deinit(&hists->arena);
	hash_index__deinit(&hists->other_rows);
	free(hists->first_rows);
	array__deinit(&hists->slots);
	path_set__deinit(&hists->paths);
	array__deinit(&hists->all);
}
