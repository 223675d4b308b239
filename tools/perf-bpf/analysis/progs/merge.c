// SPDX-License-Identifier: GPL-2.0-only
/* Several recordings in one table, as if they had been made one after another on one machine. */
#include "analysis/profile/event-choice.h"
#include "analysis/progs/progs.h"
#include "base/log.h"

static double weight_of(const struct cost_scale *scale)
{
	return scale->is_time ? scale->seconds : (double)scale->samples;
}

/* A share of one recording becomes a share of all: @factor is that recording's part of them. */
static void scale_shares(struct prog_table *table, double factor)
{
	table->all_share *= factor;
	array__for_each(row, &table->rows) {
		(*row)->self_share *= factor;
		(*row)->total_share *= factor;
		(*row)->own_share *= factor;
		(*row)->hook_share *= factor;
		array__for_each(payer, &(*row)->payers) {
			(*payer)->self_share *= factor;
			(*payer)->total_share *= factor;
			(*payer)->own_share *= factor;
			(*payer)->hook_share *= factor;
			(*payer)->slow_path_share *= factor;
		}
	}
}

static int add_table(struct prog_table *sum, const struct prog_table *more)
{
	sum->all_share += more->all_share;
	sum->lacks_stats |= more->lacks_stats;
	sum->nr_idle += more->nr_idle;
	sum->scale.seconds += more->scale.seconds;
	sum->scale.counted_seconds += more->scale.counted_seconds;
	sum->scale.timed_seconds += more->scale.timed_seconds;
	overhead__add(&sum->scale.overhead, &more->scale.overhead);
	sum->scale.samples += more->scale.samples;
	sum->scale.has_chains &= more->scale.has_chains;
	sum->scale.ghz = 0;
	if (sum->scale.nr_cpus != more->scale.nr_cpus)
		sum->scale.nr_cpus = 0;

	array__for_each(row, &more->rows) {
		if (array__push(&sum->rows, *row))
			return -ENOMEM;
	}
	return 0;
}

static bool can_add(const struct cost_scale *a, const struct cost_scale *b)
{
	if (a->is_time || b->is_time)
		return a->is_time == b->is_time;
	return !a->event || !b->event || event__is_like(a->event, b->event);
}

static const char *name_of(const struct prog_table *table)
{
	return recording__name(&table->charger.profile->recording);
}

int prog_tables__merge(struct prog_table *tables, size_t nr, enum prog_grouping by)
{
	double whole = 0;
	int err = 0;

	for (size_t i = 0; i < nr; i++) {
		if (!can_add(&tables[0].scale, &tables[i].scale))
			return pr_fail(-EINVAL,
				       "%s and %s measure different things; give -i only recordings of one event",
				       name_of(&tables[0]), name_of(&tables[i]));
		whole += weight_of(&tables[i].scale);
	}

	for (size_t i = 0; i < nr; i++)
		scale_shares(&tables[i], whole > 0 ? weight_of(&tables[i].scale) / whole : 0);
	for (size_t i = 1; !err && i < nr; i++)
		err = add_table(tables, &tables[i]);

	/* A program that is in several recordings is still one program. */
	err = err ?: prog_table__group(tables, GROUP_BY_ID);
	return err ?: prog_table__group(tables, by ?: GROUP_BY_NAME);
}
