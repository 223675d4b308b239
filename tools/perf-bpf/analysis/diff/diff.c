// SPDX-License-Identifier: GPL-2.0-only
/* Weighs each change against the noise. */
#include "analysis/diff/diff.h"

#include <math.h>

/* Chance alone goes further in one row of 370. */
#define SIGMAS 3

struct estimate {
	double value, variance;
};

static double square(double value)
{
	return value * value;
}

/* Two made-up hits and two misses keep a count of none, or of all, from seeming certain. */
static struct estimate proportion(u64 part, u64 whole)
{
	double tempered = ((double)min(part, whole) + 2) / ((double)whole + 4);

	return (struct estimate){ whole ? (double)part / (double)whole : 0,
				  tempered * (1 - tempered) / ((double)whole + 4) };
}

static double mean_run_time(const struct diff_program *program)
{
	if (!program || !program->runs.runs)
		return NAN;
	return (double)program->runs.nsec / (double)program->runs.runs;
}

/* The kernel times whole runs, and the samples say what part of one went where. */
static struct estimate run_time(const struct diff *diff, const struct diff_program *program,
				u64 samples)
{
	struct estimate part = { 1, 0 };
	double mean = mean_run_time(program), variance;

	if (isnan(mean) || (diff->opts.level != DIFF_PROGRAMS && !program->samples))
		return (struct estimate){ NAN, NAN };
	if (diff->opts.level != DIFF_PROGRAMS)
		part = proportion(samples, program->samples);

	variance = square(mean) * part.variance + square(part.value) * program->run_time_variance;
	return (struct estimate){ mean * part.value, variance };
}

bool diff_row__has_run_times(const struct diff_row *row)
{
	return !isnan(row->run_time[OLD]) && !isnan(row->run_time[NEW]);
}

static double ratio(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static void weigh(const struct diff *diff, struct diff_row *row)
{
	const struct diff_program *old = diff__program(diff, OLD, diff_row__item(row));
	u64 old_whole = diff->sides[OLD].chosen.whole.samples;
	double old_share = proportion(old ? old->samples : 0, old_whole).value;
	struct estimate shares[NR_DIFF_SIDES], times[NR_DIFF_SIDES], *costs = shares;
	double growth;

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		shares[side] = proportion(row->samples[side],
					  diff->sides[side].chosen.whole.samples);
		times[side] = run_time(diff, diff__program(diff, side, diff_row__item(row)),
				       row->samples[side]);
		row->share[side] = row->samples[OLD] || row->samples[NEW] ? shares[side].value :
									    NAN;
		row->run_time[side] = times[side].value;
	}
	row->impact = shares[NEW].value - shares[OLD].value;

	/*
	 * A share says nothing about speed by itself: a program that runs flat out keeps its share
	 * however slow it gets. Only a program that came or went needs no time per run.
	 */
	if (!diff->opts.by_share && old && diff__program(diff, NEW, diff_row__item(row)))
		costs = times;
	growth = costs[NEW].value - costs[OLD].value;
	row->change = ratio(growth, costs[OLD].value);
	row->slowdown = ratio(growth, costs == times ? mean_run_time(old) : old_share);

	/* Even a program that sampling cannot see has a place in the order. */
	if (costs == times && !isnan(row->slowdown))
		row->impact = row->slowdown * fmax(old_share, 1e-6);

	if (isnan(growth))
		row->verdict = VERDICT_NONE;
	else if (square(growth) <= square(SIGMAS) * (costs[OLD].variance + costs[NEW].variance))
		row->verdict = VERDICT_NOISE;
	else
		row->verdict = growth > 0 ? VERDICT_WORSE : VERDICT_BETTER;
}

static int compare_rows(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;
	int order = compare(a->verdict, b->verdict) ?: compare(fabs(b->impact), fabs(a->impact));

	/* The items are in the order of their names. */
	order = order ?: compare((uintptr_t)a->item[NEW], (uintptr_t)b->item[NEW]);
	return order ?: compare((uintptr_t)a->item[OLD], (uintptr_t)b->item[OLD]);
}

int diff__init(struct diff *diff, const struct event_choice chosen[NR_DIFF_SIDES],
	       const struct diff_opts *opts)
{
	size_t kept = 0;
	int err;

	*diff = (struct diff){ *opts, { { chosen[OLD] }, { chosen[NEW] } } };
	err = diff__collect(diff, OLD) ?: diff__collect(diff, NEW);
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
	array__sort(&diff->rows, compare_rows);
	return 0;
}

void diff__deinit(struct diff *diff)
{
	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		array__deinit(&diff->sides[side].items);
		array__deinit(&diff->sides[side].programs);
	}
	array__deinit(&diff->rows);
	strpool__deinit(&diff->strings);
}
