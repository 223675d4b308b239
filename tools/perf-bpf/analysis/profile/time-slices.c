// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/time-slices.h"

#define MIN_SLICES 8
#define MIN_SAMPLES_PER_SLICE 20

/* A stack's samples in one slice, as long as slices were then. */
struct stack_time {
	struct stack_time *earlier;
	u64 time; /* of any of them */
	struct cost cost;
};

static u64 nr_crossed(u64 first, u64 last, u32 shift)
{
	return (last >> shift) - (first >> shift);
}

/* It must run before the sample is added to the stack's cost and first time. */
int time_slices__add(struct time_slices *slices, struct arena *arena, struct stack *stack, u64 time,
		     u64 period)
{
	struct stack_time **at = &stack->times, *entry;

	slices->first = slices->samples++ ? min(slices->first, time) : time;
	slices->last = max(slices->last, time);
	while (nr_crossed(slices->first, slices->last, slices->shift) >= MAX_TIME_SLICES)
		slices->shift++;

	/* Most stacks are seen in one slice only, and then their own time and cost say it all. */
	if (!*at) {
		if (stack->first >> slices->shift == time >> slices->shift)
			return 0;
		*at = arena__copy(arena, &(struct stack_time){ NULL, stack->first, stack->cost },
				  sizeof(*entry));
		if (!*at)
			return -ENOMEM;
	}

	/* Samples come nearly in order, so this seldom takes a step. */
	while (*at && (*at)->time >> slices->shift > time >> slices->shift)
		at = &(*at)->earlier;

	if (!*at || (*at)->time >> slices->shift != time >> slices->shift) {
		entry = arena__copy(arena, &(struct stack_time){ *at, time }, sizeof(*entry));
		if (!entry)
			return -ENOMEM;
		*at = entry;
	}
	cost__add(&(*at)->cost, (struct cost){ 1, period });
	return 0;
}

struct time_axis time_slices__axis(const struct time_slices *slices)
{
	struct time_axis axis = { slices->first, slices->last, slices->shift };
	u64 crossed;

	while ((crossed = nr_crossed(axis.first, axis.last, axis.shift)) >
	       max(slices->samples / MIN_SAMPLES_PER_SLICE, MIN_SLICES))
		axis.shift++;
	axis.nr = crossed > MIN_SLICES ? crossed - 1 : 0;
	return axis;
}

u64 time_axis__edge(const struct time_axis *axis, u32 index)
{
	if (!index || index == axis->nr)
		return index ? axis->last - axis->first : 0;
	return (((axis->first >> axis->shift) + index + 1) << axis->shift) - axis->first;
}

static u64 scale(u64 part, u64 from, u64 to)
{
	if (part >= from || from == to)
		return part >= from ? to : part;
	return (u64)((double)part / (double)from * (double)to);
}

u64 time_axis__spread(const struct time_axis *axis, const struct stack *stack,
		      struct cost costs[MAX_TIME_SLICES])
{
	const struct stack_time only = { NULL, stack->first, stack->cost };
	const struct stack_time *latest = stack->times ?: &only;
	struct cost whole = {}, seen = {}, given = {};
	u64 touched = 0;

	for (const struct stack_time *entry = latest; entry; entry = entry->earlier)
		cost__add(&whole, entry->cost);

	for (const struct stack_time *entry = latest; entry; entry = entry->earlier) {
		u64 crossed = nr_crossed(axis->first, entry->time, axis->shift);
		u32 slice = min(max(crossed, 1), axis->nr) - 1;
		struct cost due;

		cost__add(&seen, entry->cost);
		due = (struct cost){ scale(seen.samples, whole.samples, stack->cost.samples),
				     scale(seen.period, whole.period, stack->cost.period) };
		cost__add(&costs[slice],
			  (struct cost){ due.samples - given.samples, due.period - given.period });
		given = due;
		touched |= BIT(slice);
	}
	return touched;
}
