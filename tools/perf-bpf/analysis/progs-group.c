// SPDX-License-Identifier: GPL-2.0-only
/* Merges rows for --group-by. A group has a name, tag, type or owner only if all in it agree. */
#include <math.h>

#include "analysis/progs.h"

struct group {
	const char *key;
	struct prog_row *first;
	struct prog_row *sum; /* NULL while there is only the first */
};

struct grouper {
	struct prog_table *table;
	struct hash_index groups, attachments;
	ARRAY(struct group *) all;
};

static const char *key_of(const struct prog_row *row, enum prog_grouping by)
{
	switch (by) {
	case GROUP_BY_NAME:
		return row->name;
	case GROUP_BY_TAG:
		return row->tag;
	case GROUP_BY_LOADER:
		return row->owner ? row->owner->comm : NULL;
	default:
		return row->type;
	}
}

static const char *if_same(const char *a, const char *b)
{
	return a && b && streq(a, b) ? a : NULL;
}

static double add_known(double a, double b)
{
	return isnan(a) ? b : isnan(b) ? a : a + b;
}

static int merge_attachments(struct grouper *grouper, struct prog_row *sum,
			     const struct prog_row *row)
{
	array__for_each(text, &row->attached) {
		u64 hash = hash_mix(hash_string(*text), (uintptr_t)sum);

		if (hash_index__find_u64(&grouper->attachments, hash))
			continue;
		if (hash_index__add_u64(&grouper->attachments, hash, sum) ||
		    array__push(&sum->attached, *text))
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

/* Totals would count a sample twice when one program runs under another, so these add @own. */
static int merge(struct grouper *grouper, struct prog_row *sum, const struct prog_row *row)
{
	sum->name = if_same(sum->name, row->name);
	sum->tag = if_same(sum->tag, row->tag);
	sum->type = if_same(sum->type, row->type);

	cost__add(&sum->self, row->self);
	cost__add(&sum->total, row->own);
	sum->own = sum->total;
	sum->self_share = add_known(sum->self_share, row->self_share);
	sum->total_share = add_known(sum->total_share,
				     isnan(row->total_share) ? NAN : row->own_share);
	sum->own_share += row->own_share;
	if (row->source != COST_BRIEF || !sum->total.samples)
		sum->source = max(sum->source, row->source);

	sum->has_runs |= row->has_runs;
	sum->has_irqs_off |= row->has_irqs_off;
	sum->runs.runs += row->runs.runs;
	sum->runs.nsec += row->runs.nsec;
	sum->runs.misses += row->runs.misses;
	if (row->hottest.total.period > sum->hottest.total.period)
		sum->hottest = row->hottest;

	if (row->id && array__push(&sum->merged, row->id))
		return -ENOMEM;
	sum->nr_merged++;
	return merge_owner(grouper->table, sum, row->owner) ?: merge_attachments(grouper, sum, row);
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
		};
		if (merge(grouper, group->sum, first))
			return -ENOMEM;
	}
	return merge(grouper, group->sum, row);
}

static int place(struct grouper *grouper, struct prog_row *row, const char *key)
{
	u64 hash = hash_string(key ?: "");
	struct group *group;

	/* Programs are not alike just because the same thing is unknown of them. */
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
	struct grouper grouper = { table };
	int err = 0;

	if (by == GROUP_BY_ID)
		return 0;

	array__for_each(row, &table->rows)
		err = err ?: place(&grouper, *row, key_of(*row, by));

	table->rows.nr = 0;
	array__for_each(group, &grouper.all)
		table->rows.items[table->rows.nr++] = (*group)->sum ?: (*group)->first;
	array__sort(&table->rows, prog_rows__compare);

	array__deinit(&grouper.all);
	hash_index__deinit(&grouper.groups);
	hash_index__deinit(&grouper.attachments);
	return err;
}
