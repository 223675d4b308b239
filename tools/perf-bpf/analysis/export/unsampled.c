// SPDX-License-Identifier: GPL-2.0-only
/* Programs that only run statistics saw have no stacks, and a graph would leave them out. */
#include "analysis/export/flames.h"
#include "analysis/progs/progs.h"

static int add_row(struct unsampled_progs *progs, const struct prog_table *table,
		   const struct prog_row *row)
{
	const struct perf_env *env = prog_table__env(table);
	const struct cost_scale *scale = &table->scale;
	double nsec = (row->total_share - cost_scale__share(scale, row->total)) * scale->seconds *
		      NSEC_PER_SEC;
	struct unsampled_prog prog = { .cost.samples = llround(nsec / scale->nsec_per_sample) };
	struct buf symbol __autobuf = {};

	if (!prog.cost.samples)
		return 0;
	prog.cost.period = llround(nsec * (scale->ghz ?: 1));
	prog__func_symbol(row->prog, perf_env__prog_btf(env, row->prog), 0, &symbol);
	prog.symbol = arena__strdup(&progs->arena, buf__string(&symbol));
	return symbol.err || !prog.symbol ? -ENOMEM : array__push(&progs->all, prog);
}

int unsampled_progs__init(struct unsampled_progs *progs, const struct event_choice *chosen,
			  const struct word_list *selectors)
{
	struct prog_table table __cleanup(prog_table__deinit) = {};
	int err;

	*progs = (struct unsampled_progs){};
	if (!profile__env(chosen->profile)->facts.counted_nsec || !chosen->profile->has_all_samples)
		return 0;

	err = prog_table__init(&table, chosen->profile,
			       &(struct progs_opts){ .selectors = selectors });
	if (err || !cost_scale__counts(&table.scale, chosen->event) ||
	    !table.scale.nsec_per_sample || !table.scale.has_chains)
		return err;

	array__for_each(row, &table.rows) {
		if (!err && (*row)->prog &&
		    ((*row)->source == COST_UNSEEN || (*row)->source == COST_BRIEF))
			err = add_row(progs, &table, *row);
	}
	return err;
}

void unsampled_progs__deinit(struct unsampled_progs *progs)
{
	array__deinit(&progs->all);
	arena__deinit(&progs->arena);
}
