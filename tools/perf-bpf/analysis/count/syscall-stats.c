// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/count/syscall-stats.h"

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

int thread_stats__add(struct thread_stats *stats, const struct syscall_record *record, u64 duration,
		      bool has_failed)
{
	struct call_stats *call = find(stats, record);

	if (!call)
		return -ENOMEM;
	spread__add(&call->durations, duration);
	call->errors += has_failed;
	call->total += duration;
	call->least = min(call->least, duration);
	call->most = max(call->most, duration);
	return 0;
}
