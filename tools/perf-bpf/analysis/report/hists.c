// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/hists.h"

#include "base/pages.h"

#define AHEAD 8
#define PATHS_PER_TASK 2048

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

static int assign_slots(struct hists *hists, const struct profile *profile,
			struct event_slot *slots)
{
	const struct event_list *events = &profile__env(profile)->events;
	bool is_one_group = hists->opts.grouping == GROUP_ALL && !has_groups(events);
	size_t nr_known = hists->slots.nr, group_end = 0;
	bool *taken __autofree = calloc(nr_known + 1, sizeof(*taken));

	if (!taken)
		return -ENOMEM;

	for (size_t i = 0; i < events->all.nr; i++) {
		const struct event *event = events->all.items[i];
		size_t index = find_slot(hists, event->name, taken, nr_known);
		struct event_slot slot;

		if (index == hists->slots.nr) {
			if (add_slot(hists, event, is_one_group || i < group_end))
				return -ENOMEM;
			if (event->nr_members > 1 && hists->opts.grouping != GROUP_NONE)
				group_end = i + event->nr_members;
		}

		slots[i] = slot = hists->slots.items[index];
		cost__add(&hists->all.items[slot.hist].members.items[slot.member].total,
			  profile->totals.items[i].all);
	}
	return 0;
}

static int add_profile(struct hists *hists, struct profile *profile)
{
	struct event_slot *slots __autofree = calloc(profile->totals.nr + 1, sizeof(*slots));
	int err = slots ? assign_slots(hists, profile, slots) : -ENOMEM;

	return err ?: path_set__add(&hists->paths, profile, slots);
}

/* Whole groups, with enough paths to be worth a task. */
struct group_run {
	struct path_group *first, *end;
	size_t nr_paths;
};

/* One pass over all paths. */
struct visit {
	struct hists *hists;
	bool (*wants)(const struct row *row); /* NULL for the first, which makes the rows */
	row_fn fn;
	void *ctx;

	ARRAY(struct group_run) runs;
	u32 *place_of; /* by location: the id of its place plus one, or 0 if it gets no row */
	struct row **rows[MAX_WORKERS]; /* by that number, for the group that the thread is at */
};

/* A thread's part in it. */
struct group_visitor {
	const struct visit *visit;
	struct path_group *group;
	struct row **rows;
	struct row **last_link; /* of the group's list */
	struct arena *arena;
	int err;
};

static __noinline struct row *add_row(struct group_visitor *visitor, u32 location)
{
	const struct hists *hists = visitor->visit->hists;
	struct path_group *group = visitor->group;
	size_t nr_members = hists->all.items[group->hist].members.nr;
	struct row *row = arena__alloc(visitor->arena, offsetof(struct row, costs[nr_members]));

	if (!row) {
		visitor->err = -ENOMEM;
		return NULL;
	}
	row->tuples[SCOPE_STACK] = group->thread;
	row->tuples[SCOPE_FRAME] = hists->paths.locations.all.items[location].place;
	row->hist = group->hist;
	row->location = location;
	*visitor->last_link = row;
	visitor->last_link = &row->next;
	return row;
}

static inline void visit_row(struct group_visitor *visitor, struct path *path, u32 stamp,
			     u32 location, bool is_self, u32 depth)
{
	const struct visit *visit = visitor->visit;
	u32 place = visit->place_of[location];
	struct row *row = visitor->rows[place];

	if (!row && place && !visit->wants)
		row = visitor->rows[place] = add_row(visitor, location);

	/* A function that recurs counts once. */
	if (!row || row->stamp == stamp)
		return;
	row->stamp = stamp;
	visitor->err = visitor->err ?: visit->fn(visit->ctx, row, path, is_self, depth);
}

static void visit_path(struct group_visitor *visitor, struct path *path, u32 stamp)
{
	const struct hists_opts *opts = &visitor->visit->hists->opts;

	visit_row(visitor, path, stamp, path->leaf, true, path->depth);
	for (u32 left = opts->paths.layout->children ? path->depth : 0; left; left--)
		visit_row(visitor, path, stamp,
			  path->locations[opts->callers_first ? left - 1 : path->depth - left],
			  false, left);
}

static void visit_group(struct group_visitor *visitor, struct path_group *group)
{
	const struct visit *visit = visitor->visit;
	struct path **paths = visit->hists->paths.paths.items + group->first_path;
	bool is_wanted = !visit->wants;

	for (struct row *row = group->rows; row; row = row->next) {
		if (visit->wants && !visit->wants(row))
			continue;
		visitor->rows[visit->place_of[row->location]] = row;
		row->stamp = 0;
		is_wanted = true;
	}
	if (!is_wanted)
		return;

	visitor->group = group;
	visitor->last_link = &group->rows;
	for (size_t i = 0; !visitor->err && i < group->nr_paths; i++) {
		const struct path *later = paths[min(i + AHEAD, group->nr_paths - 1)];

		prefetch(later);
		prefetch(later + 1);
		visit_path(visitor, paths[i], i + 1);
	}
	for (struct row *row = group->rows; row; row = row->next)
		visitor->rows[visit->place_of[row->location]] = NULL;
}

static int visit_groups(void *ctx, size_t task, unsigned int worker)
{
	struct visit *visit = ctx;
	struct hists *hists = visit->hists;
	const struct group_run *run = &visit->runs.items[task];
	struct group_visitor visitor = { visit, .arena = &hists->worker_arenas[worker] };
	size_t nr_places = hists->paths.locations.places.nr;

	visitor.rows = visit->rows[worker] ?: alloc_pages((nr_places + 1) * sizeof(struct row *));
	visit->rows[worker] = visitor.rows;
	if (!visitor.rows)
		return -ENOMEM;

	for (struct path_group *group = run->first; !visitor.err && group < run->end; group++)
		visit_group(&visitor, group);
	return visitor.err;
}

static int most_paths_first(const void *a, const void *b)
{
	return compare(((const struct group_run *)b)->nr_paths,
		       ((const struct group_run *)a)->nr_paths);
}

/* The largest come first, so that no thread starts on one of those last. */
static int find_runs(struct visit *visit)
{
	struct group_run *run = NULL;

	array__for_each(group, &visit->hists->paths.groups) {
		if (!run || run->nr_paths + group->nr_paths > PATHS_PER_TASK) {
			if (array__push(&visit->runs, (struct group_run){ group }))
				return -ENOMEM;
			run = &visit->runs.items[visit->runs.nr - 1];
		}
		run->end = group + 1;
		run->nr_paths += group->nr_paths;
	}
	array__sort(&visit->runs, most_paths_first);
	return 0;
}

int hists__visit_rows(struct hists *hists, bool (*wants)(const struct row *row), row_fn fn,
		      void *ctx)
{
	const struct location_set *locations = &hists->paths.locations;
	u32 *place_of __autofree = alloc_pages((locations->all.nr + 1) * sizeof(*place_of));
	struct visit visit = { hists, wants, fn, ctx, .place_of = place_of };
	int err;

	if (!place_of)
		return -ENOMEM;
	array__for_each(location, &locations->all) {
		if (location->gets_row)
			place_of[location - locations->all.items] = location->place->id + 1;
	}

	err = find_runs(&visit) ?:
				  workers__run(hists->workers, visit.runs.nr, visit_groups, &visit);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		free(visit.rows[i]);
	array__deinit(&visit.runs);
	return err;
}

static int charge_row(__unused_arg void *ctx, struct row *row, struct path *path, bool is_self,
		      u32 depth)
{
	struct row_cost *cost = &row->costs[path->member];

	if (is_self)
		cost__add(&cost->self, path->cost);
	cost__add(&cost->total, path->cost);
	row->max_depth = max(row->max_depth, depth);
	return 0;
}

static int add_rows(struct hists *hists)
{
	int err = hists__visit_rows(hists, NULL, charge_row, NULL);

	array__for_each(group, &hists->paths.groups) {
		for (struct row *row = group->rows; !err && row; row = row->next)
			err = array__push(&hists->all.items[group->hist].rows, row);
	}
	return err;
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
	path_set__init(&hists->paths, &hists->opts.paths, hists->workers);
	array__for_each(profile, &profiles->all)
		err = err ?: add_profile(hists, *profile);
	err = err ?: path_set__finish(&hists->paths);
	err = err ?: add_rows(hists);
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
		arena__deinit(&hists->worker_arenas[i]);
	arena__deinit(&hists->arena);
	array__deinit(&hists->slots);
	path_set__deinit(&hists->paths);
	array__deinit(&hists->all);
}
