// SPDX-License-Identifier: GPL-2.0-only
/* Weighs each change against the noise. */
#include "analysis/diff/diff.h"

#include <math.h>

static const struct observations none;

/* The program's time per run, or with @of_hook that of its hook. */
static struct estimate mean_run_time(const struct diff *diff, enum diff_side side,
				     const struct diff_item *item, bool of_hook)
{
	const struct diff_program *program = diff__program(diff, side, item);
	const struct diff_program *other = diff__program(diff, !side, item);

	if (!program)
		return (struct estimate){ NAN, NAN };
	if (of_hook)
		return observations__mean_time(&program->hook_times,
					       other ? &other->hook_times : &none);
	return observations__mean_time(&program->run_times, other ? &other->run_times : &none);
}

/* The kernel times whole runs, and the samples say what part of one went where. */
static struct estimate run_time(const struct diff *diff, const struct diff_row *row,
				enum diff_side side)
{
	const struct diff_program *program = diff__program(diff, side, diff_row__item(row));
	struct estimate whole = mean_run_time(diff, side, diff_row__item(row), false);

	if (diff->opts.level == DIFF_PROGRAMS || isnan(whole.value))
		return whole;
	if (!program->samples)
		return (struct estimate){ NAN, NAN };
	return estimate__times(whole, estimate__proportion(row->samples[side], program->samples));
}

static struct estimate share(const struct diff *diff, const struct diff_row *row,
			     enum diff_side side)
{
	const struct diff_program *program = diff__program(diff, side, diff_row__item(row));
	const struct diff_program *other = diff__program(diff, !side, diff_row__item(row));
	struct estimate counted = estimate__proportion(row->samples[side],
						       diff->sides[side].samples),
			mean;

	if (!program || !program->samples)
		return counted;

	/* The row's share drifts as much as its program's does. */
	mean = observations__mean(&program->shares, other ? &other->shares : &none);
	counted.drift = mean.drift * pow(counted.value / mean.value, 2);
	counted.variance += counted.drift;
	counted.freedom = mean.freedom;
	return counted;
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static void weigh_hook(const struct diff *diff, struct diff_row *row)
{
	const struct diff_item *item = diff_row__item(row);
	struct estimate times[NR_DIFF_SIDES];

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		const struct diff_program *program = diff__program(diff, side, item);
		bool is_known = diff->opts.level == DIFF_PROGRAMS && program && program->has_hook;

		times[side] = is_known ? mean_run_time(diff, side, item, true) :
					 (struct estimate){ NAN, NAN };
		row->hook_time[side] = times[side].value;
		row->hook_share[side] = is_known ? ratio((double)program->hook_samples,
							 (double)diff->sides[side].samples) :
						   NAN;
	}
	row->hook.growth = times[NEW].value - times[OLD].value;
	row->hook.slowdown = ratio(row->hook.growth, times[OLD].value + row->run_time[OLD]);
	row->hook.p_value = estimates__p_value(times[OLD], times[NEW]);
}

static void weigh(const struct diff *diff, struct diff_row *row)
{
	const struct diff_item *item = diff_row__item(row);
	const struct diff_program *old = diff__program(diff, OLD, item);
	double old_share =
		estimate__proportion(old ? old->samples : 0, diff->sides[OLD].samples).value;
	struct estimate shares[NR_DIFF_SIDES], times[NR_DIFF_SIDES], *costs = shares;
	struct diff_change *own = &row->own;

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		shares[side] = share(diff, row, side);
		times[side] = run_time(diff, row, side);
		row->share[side] = row->samples[OLD] || row->samples[NEW] ? shares[side].value :
									    NAN;
		row->run_time[side] = times[side].value;
	}
	row->impact = shares[NEW].value - shares[OLD].value;

	/*
	 * A share says nothing about speed by itself: a program that runs flat out keeps its share
	 * however slow it gets. Only a program that came or went needs no time per run.
	 */
	if (!diff->opts.by_share && old && diff__program(diff, NEW, item))
		costs = times;
	own->growth = costs[NEW].value - costs[OLD].value;
	own->slowdown = ratio(own->growth, costs == times ?
						   mean_run_time(diff, OLD, item, false).value :
						   old_share);
	own->p_value = estimates__p_value(costs[OLD], costs[NEW]);
	row->change = ratio(own->growth, costs[OLD].value);

	/* Even a program that sampling cannot see has a place in the order. */
	if (costs == times && !isnan(own->slowdown))
		row->impact = own->slowdown * fmax(old_share, 1e-6);
	weigh_hook(diff, row);
}

static void give_verdict(struct diff_change *change, double least_p_value)
{
	if (isnan(change->growth))
		change->verdict = VERDICT_NONE;
	else if (change->p_value < least_p_value)
		change->verdict = change->growth > 0 ? VERDICT_WORSE : VERDICT_BETTER;
	else
		change->verdict = VERDICT_NOISE;
}

/* The more rows are tested, the likelier one is far out by chance. Bonferroni's rule allows for that. */
static void give_verdicts(struct diff *diff)
{
	double nr_tests = 0;

	array__for_each(row, &diff->rows)
		nr_tests += !isnan(row->own.p_value) + !isnan(row->hook.p_value);
	array__for_each(row, &diff->rows) {
		give_verdict(&row->own, FALSE_ALARM_RATE / nr_tests);
		give_verdict(&row->hook, FALSE_ALARM_RATE / nr_tests);
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;
	int order = compare(a->own.verdict, b->own.verdict) ?:
			    compare(fabs(b->impact), fabs(a->impact));

	/* The items are in the order of their names. */
	order = order ?: compare((uintptr_t)a->item[NEW], (uintptr_t)b->item[NEW]);
	return order ?: compare((uintptr_t)a->item[OLD], (uintptr_t)b->item[OLD]);
}

/* A time with the clock's cost in it cannot be compared with one without. */
static bool are_all_calibrated(const diff_inputs inputs[NR_DIFF_SIDES])
{
	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		array__for_each(input, &inputs[side]) {
			if (!profile__env(input->profile)->facts.nr_clock_costs)
				return false;
		}
	}
	return true;
}

static bool lacks_stages(const struct diff *diff, const struct diff_item *item)
{
	const struct diff_program *before = diff__program(diff, OLD, item);
	const struct diff_program *after = diff__program(diff, NEW, item);

	return (before && before->lacks_stages) || (after && after->lacks_stages);
}

/* Stages that only one side knows of would all seem to have come or gone. */
static void drop_lone_stages(struct diff *diff, diff_items *items)
{
	size_t kept = 0;

	array__for_each(item, items) {
		if (item->function == item->program || !lacks_stages(diff, item))
			items->items[kept++] = *item;
		if (lacks_stages(diff, item))
			diff->without_stages = item->program;
	}
	items->nr = kept;
}

int diff__init(struct diff *diff, const diff_inputs inputs[NR_DIFF_SIDES],
	       const struct diff_opts *opts)
{
	size_t kept = 0;
	int err = 0;

	*diff = (struct diff){ *opts, inputs, .is_calibrated = are_all_calibrated(inputs) };
	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		array__for_each(input, &inputs[side])
			err = err ?: diff__collect(diff, side, input);
	}
	for (int side = 0; opts->level == DIFF_INLINED && side < NR_DIFF_SIDES; side++)
		drop_lone_stages(diff, &diff->sides[side].items);
	err = err ?: diff__match(diff);
	if (err)
		return err;

	array__for_each(row, &diff->rows) {
		if (!row->samples[OLD] && !row->samples[NEW] && opts->level != DIFF_PROGRAMS)
			continue;
		weigh(diff, row);
		diff->rows.items[kept++] = *row;
	}
	diff->rows.nr = kept;
	give_verdicts(diff);
	array__sort(&diff->rows, compare_rows);
	return 0;
}

void diff__deinit(struct diff *diff)
{
	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		array__deinit(&diff->sides[side].items);
		array__deinit(&diff->sides[side].programs);
		hash_index__deinit(&diff->sides[side].by_name);
	}
	array__deinit(&diff->rows);
	strpool__deinit(&diff->strings);
	arena__deinit(&diff->arena);
}
