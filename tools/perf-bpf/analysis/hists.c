// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/hists.h"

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
	return array__push(&hists->slots, (struct event_slot){ hists->all.nr - 1, hist->members.nr }) ?:
		       array__push(&hist->members, (struct member){ event });
}

static bool has_groups(const struct event_list *events)
{
	array__for_each(event, &events->all) {
		if ((*event)->nr_members > 1)
			return true;
	}
	return false;
}

/* Among the @nr_known that earlier profiles made, or else the next new one. */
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

static struct row *new_row(struct hists *hists, const struct row *key, u64 hash)
{
	struct hist *hist = &hists->all.items[key->hist];
	struct row *row = arena__alloc(&hists->arena,
				       sizeof(*row) + hist->members.nr * sizeof(row->costs[0]));

	if (!row || array__push(&hist->rows, row) || hash_index__add(&hists->rows, hash, row))
		return NULL;
	*row = *key;
	return row;
}

static struct row *find_row(struct hists *hists, const struct row *key)
{
	u64 hash = hash_mix(hash_pointer(key->tuples[SCOPE_FRAME]),
			    (uintptr_t)key->tuples[SCOPE_STACK] << 16 | key->hist);
	struct row *row;

	hash_index__for_each(row, &hists->rows, hash) {
		if (!memcmp(row->tuples, key->tuples, sizeof(key->tuples)) &&
		    row->hist == key->hist)
			return row;
	}
	return new_row(hists, key, hash);
}

static inline struct row *row_for(struct hists *hists, const struct path *path, u32 spot_id)
{
	struct spot *spot = &hists->paths.spots.items[spot_id];
	u32 hist = hists->slots.items[path->event].hist;
	struct row *last = spot->last_row;

	if (!last || last->tuples[SCOPE_STACK] != path->thread || last->hist != hist)
		spot->last_row =
			find_row(hists,
				 &(struct row){ { path->thread, spot->place }, hist, spot_id });
	return spot->last_row;
}

int hists__visit_rows_of(struct hists *hists, const struct path *path, row_fn fn, void *ctx)
{
	const struct spot *spots = hists->paths.spots.items;
	bool inwards = hists->opts.callers_first;
	u32 stamp = ++hists->stamp;
	struct row *row;
	int err = 0;

	if (spots[path->leaf].gets_row) {
		row = row_for(hists, path, path->leaf);
		if (!row)
			return -ENOMEM;
		row->stamp = stamp;
		err = fn(ctx, row, path, true, path->depth);
	}

	for (u32 left = path->depth; !err && left && hists->opts.paths.layout->children; left--) {
		u32 index = inwards ? left - 1 : path->depth - left;

		if (!spots[path->spots[index]].gets_row)
			continue;
		row = row_for(hists, path, path->spots[index]);
		if (!row)
			return -ENOMEM;

		/* A function that recurs counts once. */
		if (row->stamp != stamp)
			err = fn(ctx, row, path, false, left);
		row->stamp = stamp;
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
	const struct row_cost *cost = &row->costs[member];

	if (kind == FIELD_CHILDREN)
		return cost->total.period;
	return kind == FIELD_SAMPLES ? cost->self.samples : cost->self.period;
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
	array__for_each(path, &hists->paths.paths)
		err = err ?: hists__visit_rows_of(hists, *path, charge_row, hists);
	array__for_each(hist, &hists->all)
		err = err ?: hist__sort(hist, opts);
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
	hash_index__deinit(&hists->rows);
	array__deinit(&hists->slots);
	path_set__deinit(&hists->paths);
	array__deinit(&hists->all);
}
