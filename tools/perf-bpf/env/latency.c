// SPDX-License-Identifier: GPL-2.0-only
#include "env/latency.h"

#include <math.h>

double run_times__percentile(const struct run_times *times, double part)
{
	/* 0.999 is a hair more than it looks, and must not count one run more. */
	double rank = fmax(ceil(part * (double)times->runs - 1e-6), 1);
	u64 seen = 0;

	for (u32 i = 0; i < NR_TIME_BUCKETS; i++) {
		u64 middle = (time_bucket__start(i) + time_bucket__start(i + 1)) / 2;

		seen += times->buckets[i];
		if ((double)seen >= rank)
			return (double)min(middle, (u64)times->max_nsec);
	}
	return NAN;
}
