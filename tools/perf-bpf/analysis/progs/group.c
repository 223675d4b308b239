// SPDX-License-Identifier: GPL-2.0-only
/* Merges rows. A group has a name, tag, type or owner only if all in it agree. */
#include <math.h>

#include "analysis/progs/progs.h"

struct group {
	const char *key;
	struct prog_row *first;
	struct prog_row *sum; /* NULL while there is only the first */
};

struct grouper {
	struct prog_table *table;
	enum prog_grouping by;
	struct hash_index groups, merged;
	ARRAY(struct group *) all;
};

/* Another host or boot reuses ids. With its tag and load time, an id identifies one program. */
static int identity_of(struct grouper *grouper, const struct prog_row *row, const char **key)
{
	if (!row->prog) {
		*key = row->is_overhead ? row->name : NULL;
		return 0;
	}
	*key = arena__printf(&grouper->table->arena, "%u %s %llu", row->id, row->tag,
			     (u64)row->prog->info.load_time);
	return *key ? 0 : -ENOMEM;
}

/* Sets @key to the text that @row is grouped by, or to NULL if that is unknown. */
static int key_of(struct grouper *grouper, const struct prog_row *row, const char **key)
{
	if (grouper->by == GROUP_BY_NAME)
		*key = row->name;
	else if (grouper->by == GROUP_BY_TAG)
		*key = row->tag;
	else if (grouper->by == GROUP_BY_LOADER)
		*key = row->owner && *row->owner->comm ? row->owner->comm : NULL;
	else if (grouper->by == GROUP_BY_TYPE)
		*key = row->type;
	else
		return identity_of(grouper, row, key);
	return 0;
}

static const char *if_same(const char *a, const char *b)
{
	return a && b && streq(a, b) ? a : NULL;
}

static double add_known(double a, double b)
{
	return isnan(a) ? b : isnan(b) ? a : a + b;
}

/* Returns 1 the first time that @sum is offered the thing with this hash, then 0; or -ENOMEM. */
static int is_new_to(struct grouper *grouper, struct prog_row *sum, u64 hash)
{
	hash = hash_mix(hash, (uintptr_t)sum);
	if (hash_index__find_u64(&grouper->merged, hash))
		return 0;
	return hash_index__add_u64(&grouper->merged, hash, sum) ?: 1;
}

static int merge_lists(struct grouper *grouper, struct prog_row *sum, const struct prog_row *row)
{
	array__for_each(text, &row->attached) {
		int is_new = is_new_to(grouper, sum, hash_string(*text));

		if (is_new < 0 || (is_new && array__push(&sum->attached, *text)))
			return -ENOMEM;
	}
	array__for_each(map, &row->troubled_maps) {
		int is_new = is_new_to(grouper, sum, hash_pointer(*map));

		if (is_new < 0 || (is_new && array__push(&sum->troubled_maps, *map)))
			return -ENOMEM;
	}
	return 0;
}

static int merge_owner(struct prog_table *table, struct prog_row *sum, const struct owner *owner)
{
	struct owner shared;

	if (!sum->owner || !owner || !streq(sum->owner->comm, owner->comm)) {
		sum->owner = NULL;
		return 0;
	}
	if (sum->owner->pid == owner->pid || !sum->owner->pid)
		return 0;

	shared = (struct owner){ 0, U32_MAX, owner->is_loader, owner->comm, "" };
	sum->owner = arena__copy(&table->arena, &shared, sizeof(shared));
	return sum->owner ? 0 : -ENOMEM;
}

static void add_estimate(struct run_estimate *sum, const struct run_estimate *more)
{
	sum->runs += more->runs;
	sum->runs_in_scope += more->runs_in_scope;
	sum->scope_part = sum->runs > 0 ? sum->runs_in_scope / sum->runs : 1;
	sum->misses += more->misses;
	sum->raw_nsec += more->raw_nsec;
	sum->chain_nsec += more->chain_nsec;
	sum->nsec += more->nsec;
	sum->chain_runs += more->chain_runs;
}

static void add_costs(struct prog_row *sum, const struct prog_row *row, bool is_one_program)
{
	/* Totals would count a sample twice when one program runs under another. */
	double share = is_one_program || isnan(row->total_share) ? row->total_share :
								   row->own_share;

	cost__add(&sum->self, row->self);
	cost__add(&sum->total, is_one_program ? row->total : row->own);
	cost__add(&sum->own, row->own);
	sum->self_share = add_known(sum->self_share, row->self_share);
	sum->total_share = add_known(sum->total_share, share);
	sum->own_share += row->own_share;
	cost__add(&sum->hook, row->hook);
	sum->hook_share = add_known(sum->hook_share, row->hook_share);
	sum->hook_is_estimate |= row->hook_is_estimate;

	/* A group takes its members' last source, but is not too brief to sample if it has samples. */
	sum->source = max(sum->source, row->source);
	if (sum->source == COST_BRIEF && sum->total.samples)
		sum->source = COST_SAMPLED;

	sum->has_runs |= row->has_runs;
	sum->has_irqs_off |= row->has_irqs_off;
	sum->runs.runs += row->runs.runs;
	sum->runs.nsec += row->runs.nsec;
	sum->runs.misses += row->runs.misses;
	add_estimate(&sum->timed, &row->timed);
	if (row->hottest.total.period > sum->hottest.total.period) {
		sum->hottest = row->hottest;
		sum->hottest_stage = row->hottest_stage;
	}
}

static int merge(struct grouper *grouper, struct prog_row *sum, const struct prog_row *row)
{
	bool is_one_program = grouper->by == GROUP_BY_ID;

	sum->name = if_same(sum->name, row->name);
	sum->tag = if_same(sum->tag, row->tag);
	sum->type = if_same(sum->type, row->type);
	add_costs(sum, row, is_one_program);
	if (merge_lists(grouper, sum, row) ||
	    prog_table__add_payers(grouper->table, sum, row, is_one_program))
		return -ENOMEM;

	if (is_one_program) {
		sum->id = row->id;
		sum->prog = row->prog;
		sum->facts = sum->facts ?: row->facts;
		if (!sum->owner || (row->owner && row->owner->is_loader))
			sum->owner = row->owner;
		return 0;
	}

	sum->nr_merged++;
	if (row->id && array__push(&sum->merged, row->id))
		return -ENOMEM;
	return merge_owner(grouper->table, sum, row->owner);
}

static int join(struct grouper *grouper, struct group *group, const struct prog_row *row)
{
	const struct prog_row *first = group->first;

	if (!group->sum) {
		group->sum = prog_table__new_row(grouper->table);
		if (!group->sum)
			return -ENOMEM;
		*group->sum = (struct prog_row){
			.name = first->name,
			.tag = first->tag,
			.type = first->type,
			.owner = first->owner,
			.is_overhead = first->is_overhead,
			.self_share = NAN,
			.total_share = NAN,
			.hook_share = NAN,
			.is_filter = first->is_filter,
		};
		if (merge(grouper, group->sum, first))
			return -ENOMEM;
	}
	return merge(grouper, group->sum, row);
}

static int place(struct grouper *grouper, struct prog_row *row)
{
	struct group *group;
	const char *key;
	u64 hash;

	if (key_of(grouper, row, &key))
		return -ENOMEM;
	hash = hash_string(key ?: "");

	/* A row whose key is unknown matches no group, and stays alone. */
	hash_index__for_each(group, &grouper->groups, hash) {
		if (if_same(group->key, key))
			return join(grouper, group, row);
	}

	group = arena__copy(&grouper->table->arena, &(struct group){ key, row }, sizeof(*group));
	if (!group || array__push(&grouper->all, group))
		return -ENOMEM;
	return key ? hash_index__add(&grouper->groups, hash, group) : 0;
}

int prog_table__group(struct prog_table *table, enum prog_grouping by)
{
	struct grouper grouper = { table, by };
	int err = 0;

	if (by == GROUP_BY_PAYER)
		return prog_table__group_by_payer(table);

	array__for_each(row, &table->rows)
		err = err ?: place(&grouper, *row);

	table->rows.nr = 0;
	array__for_each(group, &grouper.all)
		table->rows.items[table->rows.nr++] = (*group)->sum ?: (*group)->first;
	array__sort(&table->rows, prog_rows__compare);

	array__deinit(&grouper.all);
	hash_index__deinit(&grouper.groups);
	hash_index__deinit(&grouper.merged);
	return err;
}
