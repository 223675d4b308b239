// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/noise.h"

#include <math.h>

/* A recording is cut into so many parts, to see how its time per run wanders. */
#define NR_PARTS 4

/* What that tells counts as much as so many degrees of freedom between recordings. */
#define PRIOR_FREEDOM (2 * (NR_PARTS - 1))

/* With one recording a side, the machine's speed is taken to differ between them by this much. */
#define UNSEEN_DRIFT 0.04

/* From three recordings a side, their spread is a better guide than that. */
#define MIN_FREEDOM 4

/* Beyond this, Student's distribution is as good as the normal one. */
#define MAX_FREEDOM 200

/* For finding a quantile of that distribution. */
#define MAX_T 100
#define NR_BISECTIONS 20

static double square(double value)
{
	return value * value;
}

void observations__add(struct observations *all, double value, double counting, double drift)
{
	all->nr++;
	all->sum += value;
	all->sum_of_squares += square(value);
	all->counting += counting;
	all->drift += drift;
}

/* The sum of the squared deviations, as fractions of the mean, so that two sides can be pooled. */
static double scatter_of(const struct observations *all)
{
	double mean = all->sum / all->nr;

	return mean > 0 ? fmax(all->sum_of_squares / square(mean) - all->nr, 0) : 0;
}

struct estimate observations__mean(const struct observations *side,
				   const struct observations *other)
{
	double mean = side->sum / side->nr, counting = side->counting / side->nr;
	double scatter = square(mean) * (scatter_of(side) + scatter_of(other));
	u32 freedom = side->nr - 1 + max(other->nr, 1) - 1;
	double seen, drift;

	if (!side->nr)
		return (struct estimate){ NAN, NAN };

	/* A few recordings may agree by chance, so they raise the expected drift more than they lower it. */
	seen = freedom ? fmax(scatter / freedom - counting, 0) : 0;
	drift = (seen * freedom + side->drift / side->nr * PRIOR_FREEDOM) /
		(freedom + PRIOR_FREEDOM);
	if (seen < drift && freedom < MIN_FREEDOM)
		freedom = PRIOR_FREEDOM;
	drift = fmax(drift, seen);
	return (struct estimate){ mean, (counting + drift) / side->nr, drift / side->nr, freedom };
}

struct estimate observations__mean_time(const struct observations *side,
					const struct observations *other)
{
	struct estimate mean = observations__mean(side, other);

	if (side->nr == 1 && other->nr <= 1) {
		mean.variance += square(UNSEEN_DRIFT * mean.value);
		mean.drift += square(UNSEEN_DRIFT * mean.value);
	}
	return mean;
}

struct estimate estimate__times(struct estimate a, struct estimate b)
{
	return (struct estimate){
		a.value * b.value,
		square(a.value) * b.variance + square(b.value) * a.variance,
		square(a.value) * b.drift + square(b.value) * a.drift,
		max(a.freedom, b.freedom),
	};
}

/* Two made-up hits and two misses keep a count of none, or of all, from seeming certain. */
struct estimate estimate__proportion(u64 part, u64 whole)
{
	double tempered = ((double)min(part, whole) + 2) / ((double)whole + 4);

	return (struct estimate){ whole ? (double)part / (double)whole : 0,
				  tempered * (1 - tempered) / ((double)whole + 4) };
}

/* Both tails of Student's distribution, which is a finite sum for an even number of degrees. */
static double student_tails(double t_squared, u32 freedom)
{
	double cos_squared = freedom / (freedom + t_squared), term = 1, sum = 0;

	for (u32 i = 0; i < freedom; i += 2) {
		sum += term;
		term *= cos_squared * (i + 1) / (i + 2);
	}
	return 1 - sqrt(1 - cos_squared) * sum;
}

double estimates__p_value(struct estimate a, struct estimate b)
{
	double variance = a.variance + b.variance, drift = a.drift + b.drift;
	double freedom = MAX_FREEDOM;

	if (!(variance > 0))
		return NAN;

	/* Satterthwaite's rule. The variance of counting is known, and so costs no freedom. */
	if (drift > 0)
		freedom = fmin(max(a.freedom, b.freedom) * square(variance / drift), MAX_FREEDOM);
	return student_tails(square(a.value - b.value) / variance, (u32)fmax(freedom, 2) & ~1U);
}

double estimate__margin(struct estimate estimate, double p_value)
{
	double low = 0, high = MAX_T;

	for (int i = 0; i < NR_BISECTIONS; i++) {
		double t = (low + high) / 2;

		if (student_tails(square(t), max(estimate.freedom, 2) & ~1U) > p_value)
			low = t;
		else
			high = t;
	}
	return estimate.freedom ? high * sqrt(estimate.variance) : NAN;
}

double run_time__drift(const struct prog_facts *prog)
{
	size_t nr = prog->intervals.nr, nr_parts = min(nr, NR_PARTS);
	double mean = (double)prog->total.nsec / (double)prog->total.runs, sum = 0;
	struct run_count parts[NR_PARTS] = {};

	for (size_t i = 0; i < nr; i++) {
		parts[i * nr_parts / nr].runs += prog->intervals.items[i].count.runs;
		parts[i * nr_parts / nr].nsec += prog->intervals.items[i].count.nsec;
	}

	/* Each part counts by its runs, so that one with a few cold ones does not. */
	for (size_t i = 0; i < nr_parts; i++) {
		double runs = (double)parts[i].runs;

		sum += runs ? runs * square((double)parts[i].nsec / runs - mean) : 0;
	}
	return nr_parts > 1 ?
		       sum / (double)prog->total.runs * (double)nr_parts / (double)(nr_parts - 1) :
		       0;
}
