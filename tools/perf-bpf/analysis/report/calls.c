// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/calls.h"

#include <math.h>

/* The calls of one path that have not been placed in the tree yet. */
struct tail {
	const struct path *path;
	u32 left;
	u32 next_call; /* its id, or END */
};

#define END U32_MAX

struct job {
	struct row *row;
	ARRAY(struct tail) tails;
};

struct forest {
	struct hists *hists;
	struct call_threshold threshold;
	u64 min_period;
	ARRAY(struct job) jobs;
	u32 *branch_of[MAX_WORKERS]; /* by call id: its index among its siblings, plus one */
};

struct grower {
	const struct forest *forest;
	struct arena *arena;
	u32 *branch_of;
};

struct branch {
	const struct tuple *call;
	struct cost cost;
	size_t nr, first;
};

typedef ARRAY(struct branch) branch_list;

static inline u32 next_location(const struct hists *hists, const struct tail *tail)
{
	u32 index = hists->opts.callers_first ? tail->left - 1 : tail->path->depth - tail->left;

	return tail->path->locations[index];
}

static inline u32 next_call_id(const struct hists *hists, const struct tail *tail)
{
	return location_set__call_id(&hists->paths.locations, next_location(hists, tail));
}

static inline const struct tuple *next_call(const struct hists *hists, const struct tail *tail)
{
	return hists->paths.locations.calls.items[next_call_id(hists, tail)];
}

/*
 * Steps each of the tails to its next call. Returns whether that is the same call in all of them.
 */
static bool advance(const struct hists *hists, struct tail *tails, size_t nr, u32 steps)
{
	bool agree = true;

	for (struct tail *tail = tails; tail < tails + nr; tail++) {
		prefetch(tail[min(8, tails + nr - 1 - tail)].path);
		tail->left -= steps;
		tail->next_call = tail->left ? next_call_id(hists, tail) : END;
		agree &= tail->next_call == tails->next_call;
	}
	return agree && tails->next_call != END;
}

static int find_branches(const struct grower *grower, struct call_node *node,
			 const struct tail *tails, size_t nr, branch_list *branches)
{
	for (const struct tail *tail = tails; tail < tails + nr; tail++) {
		struct branch *branch;

		if (tail->next_call == END) {
			cost__add(&node->self, tail->path->cost);
			continue;
		}
		if (!grower->branch_of[tail->next_call]) {
			if (array__push(branches,
					(struct branch){ next_call(grower->forest->hists, tail) }))
				return -ENOMEM;
			grower->branch_of[tail->next_call] = branches->nr;
		}
		branch = &branches->items[grower->branch_of[tail->next_call] - 1];
		cost__add(&branch->cost, tail->path->cost);
		branch->nr++;
	}
	return 0;
}

static int compare_branches(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	return compare(b->cost.period, a->cost.period) ?: call__compare(a->call, b->call);
}

static void prune(const struct grower *grower, const struct call_node *node, branch_list *branches)
{
	const struct forest *forest = grower->forest;
	u64 least = forest->min_period;
	size_t kept = 0;

	if (forest->threshold.is_relative)
		least = ceil((double)(node->total.period - node->self.period) *
			     (forest->threshold.percent / 100));

	array__for_each(branch, branches) {
		grower->branch_of[branch->call->id] = 0;
		if (branch->cost.period >= least)
			branches->items[kept++] = *branch;
	}
	branches->nr = kept;
	array__sort(branches, compare_branches);
}

/* Groups @tails by the branch that they continue into, and drops those that continue into none. */
static int distribute(const struct grower *grower, struct tail *tails, size_t nr,
		      branch_list *branches)
{
	struct tail *copy __autofree = malloc(nr * sizeof(*copy));
	size_t end = 0;

	if (!copy)
		return -ENOMEM;
	memcpy(copy, tails, nr * sizeof(*copy));

	array__for_each(branch, branches) {
		grower->branch_of[branch->call->id] = branch - branches->items + 1;
		branch->first = end += branch->nr;
	}
	for (const struct tail *tail = copy; tail < copy + nr; tail++) {
		if (tail->next_call != END && grower->branch_of[tail->next_call])
			tails[--branches->items[grower->branch_of[tail->next_call] - 1].first] =
				*tail;
	}
	array__for_each(branch, branches)
		grower->branch_of[branch->call->id] = 0;
	return 0;
}

/* Takes the calls that all @tails have in common, of which there is at least one. */
static int take_run(const struct grower *grower, struct call_node *node, struct tail *tails,
		    size_t nr)
{
	const struct hists *hists = grower->forest->hists;
	struct tail first = *tails;

	do {
		node->nr_calls++;
	} while (advance(hists, tails, nr, 1));

	node->calls = arena__alloc(grower->arena, node->nr_calls * sizeof(*node->calls));
	if (!node->calls)
		return -ENOMEM;
	for (u32 i = 0; i < node->nr_calls; i++, first.left--)
		node->calls[i] = next_call(hists, &first);
	return 0;
}

static int grow(const struct grower *grower, struct call_node *node, struct tail *tails, size_t nr)
{
	branch_list branches __autofree_array = {};
	int err = find_branches(grower, node, tails, nr, &branches);

	prune(grower, node, &branches);
	if (err || !branches.nr)
		return err;

	node->children = arena__alloc(grower->arena, branches.nr * sizeof(*node));
	if (!node->children || distribute(grower, tails, nr, &branches))
		return -ENOMEM;

	array__for_each(branch, &branches) {
		struct call_node *child = &node->children[node->nr_children++];

		child->total = branch->cost;
		err = err ?: take_run(grower, child, tails + branch->first, branch->nr);
		err = err ?: grow(grower, child, tails + branch->first, branch->nr);
	}
	return err;
}

static int grow_tree(void *ctx, size_t task, unsigned int worker)
{
	struct forest *forest = ctx;
	struct job *job = &forest->jobs.items[task];
	struct grower grower = { forest, &forest->hists->worker_arenas[worker] };
	struct call_node *root = arena__alloc(grower.arena, sizeof(*root));
	size_t nr_calls = forest->hists->paths.locations.calls.nr;

	if (!forest->branch_of[worker])
		forest->branch_of[worker] = calloc(nr_calls + 1, sizeof(u32));
	grower.branch_of = forest->branch_of[worker];
	if (!root || !grower.branch_of)
		return -ENOMEM;
	if (!job->tails.nr)
		return 0;

	array__for_each(tail, &job->tails)
		cost__add(&root->total, tail->path->cost);
	advance(forest->hists, job->tails.items, job->tails.nr, 0);
	job->row->calls = root;
	return grow(&grower, root, job->tails.items, job->tails.nr);
}

static bool has_job(const struct row *row)
{
	return row->job;
}

static int add_tail(void *ctx, struct row *row, struct path *path, __unused_arg bool is_self,
		    u32 depth)
{
	const struct forest *forest = ctx;
	const struct hists *hists = forest->hists;

	if (!depth || path->member)
		return 0;

	while (path->named_depth < depth) {
		struct tail tail = { path, ++path->named_depth };

		location_set__want_call(&hists->paths.locations, next_location(hists, &tail));
	}
	return array__push(&forest->jobs.items[row->job - 1].tails, (struct tail){ path, depth });
}

u64 call_threshold__least(struct call_threshold threshold, const struct hist *hist)
{
	if (threshold.is_relative)
		return 0;
	return (double)hist->members.items[0].total.period * (threshold.percent / 100);
}

int hists__build_calls(struct hists *hists, struct row *const *rows, size_t nr_rows,
		       struct call_threshold threshold)
{
	struct forest forest = { hists, threshold };
	int err = 0;

	if (!nr_rows)
		return 0;
	forest.min_period = call_threshold__least(threshold, &hists->all.items[rows[0]->hist]);

	for (size_t i = 0; !err && i < nr_rows; i++) {
		if (rows[i]->costs[0].total.period < forest.min_period)
			continue;
		err = array__push(&forest.jobs, (struct job){ rows[i] });
		rows[i]->job = err ? 0 : forest.jobs.nr;
	}
	err = err ?: hists__visit_rows(hists, has_job, add_tail, &forest);
	err = err ?: location_set__name_calls(&hists->paths.locations);
	err = err ?: workers__run(hists->workers, forest.jobs.nr, grow_tree, &forest);

	array__for_each(job, &forest.jobs) {
		job->row->job = 0;
		array__deinit(&job->tails);
	}
	for (size_t i = 0; i < MAX_WORKERS; i++)
		free(forest.branch_of[i]);
	array__deinit(&forest.jobs);
	return err;
}
