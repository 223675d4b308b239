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

static inline struct row *row_for(struct hists *hists, const struct path *path, u32 spot,
				  const struct tuple *prog)
{
	const struct tuple *place = hists->paths.spots.items[spot].place;
	u32 hist = hists->slots.items[path->event].hist;
	u64 hash = hash_mix(hash_mix((uintptr_t)place, (uintptr_t)path->thread << 16 | hist),
			    (uintptr_t)prog);
	struct row *row;

	hash_index__for_each(row, &hists->rows, hash) {
		if (row->tuples[SCOPE_FRAME] == place && row->tuples[SCOPE_STACK] == path->thread &&
		    row->tuples[SCOPE_PROG] == prog && row->hist == hist)
			return row;
	}
	return new_row(hists, &(struct row){ { path->thread, place, prog }, hist, spot }, hash);
}

/* The program that the frame at @index of the chain works for. */
static const struct tuple *prog_at(const struct hists *hists, const struct path *path, u32 index)
{
	for (; hists->opts.paths.layout->keys[SCOPE_PROG].nr && index < path->depth; index++) {
		const struct tuple *prog = hists->paths.spots.items[path->spots[index]].prog;

		if (prog)
			return prog;
	}
	return hists->paths.no_prog;
}

int hists__for_each_row_of(struct hists *hists, const struct path *path, row_fn fn, void *ctx)
{
	const struct spot *spots = hists->paths.spots.items;
	bool inwards = hists->opts.callers_first;
	u32 stamp = ++hists->stamp;
	struct row *row;
	int err = 0;

	if (spots[path->leaf].gets_row) {
		row = row_for(hists, path, path->leaf,
			      spots[path->leaf].prog ?: prog_at(hists, path, 0));
		if (!row)
			return -ENOMEM;
		row->stamp = stamp;
		err = fn(ctx, row, path, true, path->depth);
	}

	for (u32 left = path->depth; !err && left && hists->opts.paths.layout->children; left--) {
		u32 index = inwards ? left - 1 : path->depth - left;

		if (!spots[path->spots[index]].gets_row)
			continue;
		row = row_for(hists, path, path->spots[index], prog_at(hists, path, index));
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

/* As in perf, symbols of one name, or of none, are equal until no later key tells their rows apart. */
static int compare_by(const struct field *field, const struct row *a, const struct row *b,
		      size_t nr_members)
{
	int order = 0;

	if (field->kind == FIELD_KEY) {
		const struct key_value *left = row__value(a, field), *right = row__value(b, field);

		if (left->level && !field->key->by_number && streq(left->text ?: "", right->text ?: ""))
			return 0;
		return sort_key__compare(field->key, left, right);
	}

	for (size_t i = 0; !order && i < nr_members; i++)
		order = compare(row__measure(b, i, field->kind), row__measure(a, i, field->kind));
	return order;
}

/* Of a thread's rows that cost the same, a caller comes before what it calls. */
static int compare_depths(const struct hists *hists, const struct row *a, const struct row *b)
{
	array__for_each(field, &hists->opts.paths.layout->keys[SCOPE_STACK]) {
		int order = compare_by(field, a, b, 0);

		if (order)
			return order;
	}
	return hists->opts.callers_first ? compare(b->max_depth, a->max_depth) :
					   compare(a->max_depth, b->max_depth);
}

static int compare_rows(const void *left, const void *right, void *ctx)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const struct hists *hists = ctx;

	array__for_each(field, &hists->opts.paths.layout->order) {
		int order = compare_by(field, a, b, hists->all.items[a->hist].members.nr);

		if (!order && field->kind == FIELD_CHILDREN && hists->opts.paths.names_calls)
			order = compare_depths(hists, a, b);
		if (order)
			return order;
	}

	array__for_each(field, &hists->opts.paths.layout->keys[SCOPE_FRAME]) {
		int order = sort_key__compare(field->key, row__value(a, field), row__value(b, field));

		if (order)
			return order;
	}
	return 0;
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
	array__for_each(path, &hists->paths.paths)
		err = err ?: hists__for_each_row_of(hists, *path, charge_row, hists);
	if (err)
		return err;

	array__for_each(hist, &hists->all) {
		if (hist->rows.nr)
			qsort_r(hist->rows.items, hist->rows.nr, sizeof(struct row *), compare_rows,
				hists);
	}
	return 0;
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
