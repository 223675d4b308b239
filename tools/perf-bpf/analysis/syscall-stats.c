// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/syscall-stats.h"

#include <math.h>

static struct call_stats *find(struct thread_stats *stats, const struct syscall_record *record)
{
	struct call_stats fresh = { record->nr, record->flags & SYSCALL_IS_COMPAT,
				    .least = U64_MAX };

	array__for_each(each, &stats->calls) {
		if (each->nr == fresh.nr && each->flags == fresh.flags)
			return each;
	}
	return array__push(&stats->calls, fresh) ? NULL : &stats->calls.items[stats->calls.nr - 1];
}

static double mean(const struct call_stats *stats)
{
	return stats->calls ? (double)stats->total / stats->calls : 0;
}

int thread_stats__add(struct thread_stats *stats, const struct syscall_record *record, u64 duration,
		      bool has_failed)
{
	struct call_stats *call = find(stats, record);
	double old_mean;

	if (!call)
		return -ENOMEM;
	old_mean = mean(call);
	call->calls++;
	call->errors += has_failed;
	call->total += duration;
	call->least = min(call->least, duration);
	call->most = max(call->most, duration);
	call->squares += (duration - old_mean) * (duration - mean(call));
	return 0;
}

double call_stats__error(const struct call_stats *stats)
{
	if (stats->calls < 2 || !stats->total || stats->squares <= 0)
		return 0;
	return 100 * sqrt(stats->squares / (stats->calls - 1) / stats->calls) / mean(stats);
}
