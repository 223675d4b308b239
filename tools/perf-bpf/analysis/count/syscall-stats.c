// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/count/syscall-stats.h"

void thread_stats__deinit(struct thread_stats *stats)
{
	array__deinit(&stats->calls);
	array__deinit(&stats->errnos);
}

static int add_errno(struct thread_stats *stats, const struct call_stats *call, u32 number)
{
	array__for_each(each, &stats->errnos) {
		if (each->nr == call->nr && each->flags == call->flags && each->number == number) {
			each->count++;
			return 0;
		}
	}
	return array__push(&stats->errnos,
			   (struct errno_stats){ call->nr, call->flags, number, 1 });
}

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
		      u32 error)
{
	struct call_stats *call = find(stats, record);

	if (!call)
		return -ENOMEM;
	spread__add(&call->durations, duration);
	call->errors += !!error;
	call->total += duration;
	call->least = min(call->least, duration);
	call->most = max(call->most, duration);
	return error ? add_errno(stats, call, error) : 0;
}
