// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/timings.h"

#define MARGIN_P_VALUE 0.05

/* A smaller change comes as easily from where a loop or a branch happens to lie in memory. */
#define LEAST_CHANGE 0.01
#define LEAST_CHANGE_NSEC 3

#define LEAST_NSEC 1

static struct run_sum sum_of(const struct trial *trial, u32 index)
{
	struct run_sum sum = {};

	for (u32 i = 0; i < MAX_RESULTS; i++) {
		if (index == ALL_RESULTS || index == i) {
			sum.runs += trial->by_result[i].runs;
			sum.nsec += trial->by_result[i].nsec;
		}
	}
	return sum;
}

/* The mean of independent values, all of whose variance is estimated from them. */
static struct estimate mean_of(const struct observations *values)
{
	double nr = values->nr, mean = values->sum / nr;
	double variance = fmax(values->sum_of_squares - nr * mean * mean, 0) / (nr - 1) / nr;

	return (struct estimate){ mean, variance, variance, values->nr - !!values->nr };
}

struct run_time timed_version__time(const struct timed_version *version, u32 index)
{
	struct observations times = {};
	struct run_sum all = {};

	array__for_each(trial, &version->trials) {
		struct run_sum sum = sum_of(trial, index);

		all.runs += sum.runs;
		all.nsec += sum.nsec;
		if (sum.runs)
			observations__add(&times, sum.nsec / (double)sum.runs, 0, 0);
	}

	/* A program can seem quicker than the empty one, but no run takes less than a nanosecond. */
	return (struct run_time){ all.runs ? fmax(all.nsec / (double)all.runs, LEAST_NSEC) : NAN,
				  estimate__margin(mean_of(&times), MARGIN_P_VALUE), all.runs };
}

/* Both had the same inputs at the same moments, so their difference is steadier than either. */
struct timed_change timings__change(const struct timings *timings, const struct timed_prog *prog)
{
	const struct timed_version *old = &prog->versions[OLD], *new = &prog->versions[NEW];
	double base = timed_version__time(old, ALL_RESULTS).nsec, p_value;
	double growth = timed_version__time(new, ALL_RESULTS).nsec - base;
	struct observations differences = {};
	struct timed_change change;
	struct estimate mean;

	for (size_t i = 0; i < min(old->trials.nr, new->trials.nr); i++) {
		struct run_sum a = sum_of(&old->trials.items[i], ALL_RESULTS);
		struct run_sum b = sum_of(&new->trials.items[i], ALL_RESULTS);

		if (a.runs)
			observations__add(&differences, (b.nsec - a.nsec) / (double)a.runs, 0, 0);
	}
	if (differences.nr < 2)
		return (struct timed_change){ VERDICT_NONE, NAN, NAN };

	mean = mean_of(&differences);
	p_value = estimates__p_value(mean, (struct estimate){});
	change = (struct timed_change){ VERDICT_NOISE, growth / base,
					estimate__margin(mean, MARGIN_P_VALUE) / base };
	if (p_value < FALSE_ALARM_RATE / (double)timings->progs.nr && growth * mean.value > 0 &&
	    fabs(growth) >= fmax(LEAST_CHANGE * base, LEAST_CHANGE_NSEC))
		change.verdict = growth > 0 ? VERDICT_WORSE : VERDICT_BETTER;
	return change;
}
