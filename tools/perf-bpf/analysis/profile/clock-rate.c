// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/clock-rate.h"

/*
 * A rate below this means that the CPU was idle, or that the period was so short that taking the
 * sample used most of it.
 */
#define MIN_MHZ 400
#define MIN_PAIRS 20

void clock_rate__merge(struct clock_rate *sum, const struct clock_rate *more)
{
	for (size_t i = 0; i < ARRAY_SIZE(sum->pairs); i++)
		sum->pairs[i] += more->pairs[i];
}

/*
 * Idle time can only lower a sample's rate. So take a high percentile, but not the highest, which
 * may be an outlier.
 */
double clock_rate__estimate(const struct clock_rate *rate)
{
	size_t step = ARRAY_SIZE(rate->pairs);
	u64 all = 0, above = 0;

	for (size_t i = MIN_MHZ / CLOCK_RATE_STEP_MHZ; i < step; i++)
		all += rate->pairs[i];
	if (all < MIN_PAIRS)
		return 0;

	while (above < all / 4)
		above += rate->pairs[--step];
	return ((double)step + 0.5) * CLOCK_RATE_STEP_MHZ / 1000;
}
