// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/export/over-time.h"

void rows_over_time__deinit(struct rows_over_time *rows)
{
	hash_index__deinit(&rows->by_row);
	arena__deinit(&rows->arena);
}

static int add_stack(void *ctx, const struct prog_row *row, const struct stack *stack,
		     enum row_charge as)
{
	struct rows_over_time *rows = ctx;
	struct cost_over_time *costs = hash_index__find_u64(&rows->by_row, (uintptr_t)row);
	bool is_hook = as == CHARGED_HOOK;

	if (!costs) {
		costs = arena__alloc(&rows->arena, sizeof(*costs));
		if (!costs || hash_index__add_u64(&rows->by_row, (uintptr_t)row, costs))
			return -ENOMEM;
	}
	time_axis__spread(&rows->axis, stack, is_hook ? costs->hook : costs->total);
	if (as != CHARGED_NESTED)
		time_axis__spread(&rows->axis, stack, is_hook ? rows->all.hook : rows->all.total);
	return 0;
}

struct row_observer rows_over_time__observer(struct rows_over_time *rows)
{
	return (struct row_observer){ rows->axis.nr ? add_stack : NULL, rows };
}

const struct cost_over_time *rows_over_time__find(const struct rows_over_time *rows,
						  const struct prog_row *row)
{
	return hash_index__find_u64(&rows->by_row, (uintptr_t)row);
}

struct time_axis profile__time_axis(const struct profile *profile)
{
	/* In a recording without times, a sample's position stands in for its time. */
	return profile->last_time ? time_slices__axis(&profile->slices) : (struct time_axis){};
}

u64 profile__start_time(const struct profile *profile)
{
	const struct perf_env *env = profile__env(profile);
	const struct buf *section = &env->sections[FEATURE_CLOCK_DATA];
	struct cursor in = cursor__over(section->data, section->len, env->events.swap);
	u64 version_and_id, wall, clock, end = (u64)env->file_modified * NSEC_PER_SEC;

	if (env->facts.started_at)
		return env->facts.started_at;
	if (cursor__u64(&in, &version_and_id) && cursor__u64(&in, &wall) &&
	    cursor__u64(&in, &clock))
		return wall + profile->first_time - clock;
	return end - min(end, profile->last_time - profile->first_time);
}
