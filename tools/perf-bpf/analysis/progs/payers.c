// SPDX-License-Identifier: GPL-2.0-only
/* Who pays each row's bill, and the table turned round to have a row for each payer. */
#include <math.h>

#include "analysis/progs/progs.h"

static u64 hash_of(const struct prog_row *row, const struct payer *payer)
{
	return hash_mix(hash_mix(hash_pointer(row), hash_string(payer->cgroup ?: "")),
			hash_string(payer->process ?: ""));
}

struct prog_payer *prog_table__payer(struct prog_table *table, struct prog_row *row,
				     struct payer who)
{
	u64 hash = hash_of(row, &who);
	struct prog_payer *payer = hash_index__find_u64(&table->payers, hash);

	if (payer)
		return payer;
	payer = arena__copy(&table->arena, &(struct prog_payer){ who }, sizeof(*payer));
	if (!payer || array__push(&row->payers, payer))
		return NULL;
	if (!who.container && !who.pod &&
	    payer__describe(&payer->who, prog_table__env(table), &table->arena))
		return NULL;
	return hash_index__add_u64(&table->payers, hash, payer) ? NULL : payer;
}

static int compare_payers(const void *left, const void *right)
{
	const struct prog_payer *a = *(struct prog_payer *const *)left;
	const struct prog_payer *b = *(struct prog_payer *const *)right;

	return compare(prog_payer__bill(b), prog_payer__bill(a)) ?:
								   strcmp(a->who.cgroup		 ?:
										  a->who.process ?:
												   "",
				  b->who.cgroup		 ?:
										  b->who.process ?:
												   "");
}

void prog_row__sort_payers(struct prog_row *row)
{
	array__sort(&row->payers, compare_payers);
}

static double known(double share)
{
	return isnan(share) ? 0 : share;
}

int prog_table__finish_payers(struct prog_table *table, struct prog_row *row)
{
	double sampled_hook = cost_scale__share(&table->scale, row->hook);
	double hook_factor = sampled_hook > 0 ? known(row->hook_share) / sampled_hook : 0;
	double rest = known(row->total_share) - cost_scale__share(&table->scale, row->total);
	struct prog_payer *unknown;

	array__for_each(payer, &row->payers)
		(*payer)->hook_share *= hook_factor;
	if (isnan(row->total_share))
		row->payers.nr = 0;

	/* Run statistics do not say whose time it was. */
	if (row->source != COST_SAMPLED && rest > 0) {
		unknown = prog_table__payer(table, row, (struct payer){});
		if (!unknown)
			return -ENOMEM;
		unknown->total_share += rest;
		unknown->own_share += rest;
	}
	prog_row__sort_payers(row);
	return 0;
}

int prog_table__add_payers(struct prog_table *table, struct prog_row *sum,
			   const struct prog_row *row, bool is_one_program)
{
	array__for_each(entry, &row->payers) {
		const struct prog_payer *from = *entry;
		struct prog_payer *to = prog_table__payer(table, sum, from->who);

		if (!to)
			return -ENOMEM;
		to->self_share += from->self_share;
		to->total_share += is_one_program ? from->total_share : from->own_share;
		to->own_share += from->own_share;
		to->hook_share += from->hook_share;
		to->slow_path_share += from->slow_path_share;
	}
	prog_row__sort_payers(sum);
	return 0;
}

/* NULL when out of memory. */
static struct prog_row *row_for_payer(struct prog_table *table, struct hash_index *rows,
				      const struct payer *who)
{
	struct prog_row *row = hash_index__find_u64(rows, hash_of(NULL, who));
	struct buf name __autobuf = {};

	if (row)
		return row;
	row = prog_table__new_row(table);
	if (!row || array__push(&table->rows, row) ||
	    hash_index__add_u64(rows, hash_of(NULL, who), row))
		return NULL;
	row->hook_share = NAN;
	payer__print(who, &name);
	row->name = name.err ? NULL : arena__strdup(&table->arena, buf__string(&name));
	return row->name ? row : NULL;
}

static int add_to_payer(struct prog_table *table, struct prog_row *sum, const struct prog_row *row,
			struct prog_payer *payer)
{
	const struct prog_row alone = { .payers = { &payer, 1 } };

	sum->self_share += payer->self_share;
	sum->total_share = sum->own_share += payer->own_share;
	if (!isnan(row->hook_share))
		sum->hook_share = known(sum->hook_share) + payer->hook_share;
	sum->hook_is_estimate |= row->hook_is_estimate && payer->hook_share > 0;
	sum->nr_merged++;
	array__for_each(id, &row->merged) {
		if (array__push(&sum->merged, *id))
			return -ENOMEM;
	}
	if (row->id && array__push(&sum->merged, row->id))
		return -ENOMEM;
	return prog_table__add_payers(table, sum, &alone, false);
}

int prog_table__group_by_payer(struct prog_table *table)
{
	struct hash_index rows __cleanup(hash_index__deinit) = {};
	prog_rows programs __autofree_array = table->rows;

	memset(&table->rows, 0, sizeof(table->rows));
	table->is_by_payer = true;
	array__for_each(row, &programs) {
		array__for_each(payer, &(*row)->payers) {
			struct prog_row *sum = row_for_payer(table, &rows, &(*payer)->who);

			if (!sum || add_to_payer(table, sum, *row, *payer))
				return -ENOMEM;
		}
	}
	array__sort(&table->rows, prog_rows__compare);
	return 0;
}
