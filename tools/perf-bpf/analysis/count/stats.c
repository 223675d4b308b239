// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/count/stats.h"

#include <math.h>

/* Welford's method, which does not lose a small variance beside a large mean. */
void spread__add(struct spread *spread, double value)
{
	double step = value - spread->mean;

	spread->nr++;
	spread->mean += step / (double)spread->nr;
	spread->squares += step * (value - spread->mean);
}

double spread__error(const struct spread *spread)
{
	double nr = (double)spread->nr;

	return nr < 2 ? 0 : sqrt(spread->squares / (nr - 1) / nr);
}

double spread__percent(const struct spread *spread)
{
	return spread->mean > 0 ? 100 * spread__error(spread) / spread->mean : 0;
}

void count_stats__deinit(struct count_stats *stats)
{
	array__deinit(&stats->rows);
	array__deinit(&stats->run_times);
	*stats = (struct count_stats){};
}

/* A task that never ran has no enabled time, and did cause no events: that is a true zero. */
static bool was_counted(const struct count *count)
{
	if (count->source == SOURCE_UNSUPPORTED || count->source == SOURCE_NONE ||
	    count->was_disabled)
		return false;
	if (count->misses_tail_calls && !count->sum.value)
		return false;
	return count->sum.running || !count->sum.enabled;
}

int count_stats__add_run(struct count_stats *stats, const struct counts *counts,
			 const struct run_times *times, bool scales)
{
	while (stats->rows.nr < counts->all.nr) {
		if (array__push(&stats->rows, (struct count_row){}))
			return -ENOMEM;
	}
	stats->rows.nr = counts->all.nr;

	for (size_t i = 0; i < counts->all.nr; i++) {
		const struct count *count = &counts->all.items[i];
		struct count_row *row = &stats->rows.items[i];

		row->count = count;
		row->enabled += count->sum.enabled;
		row->running += count->sum.running;
		if (was_counted(count))
			spread__add(&row->value,
				    scales ? count->estimate : (double)count->sum.value);
	}

	spread__add(&stats->elapsed, (double)times->elapsed);
	if (times->has_usage) {
		spread__add(&stats->user, (double)times->user);
		spread__add(&stats->system, (double)times->system);
	}
	return array__push(&stats->run_times, times->elapsed);
}
