// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/time-slices.h"

#include "tests/support/unit.h"

#define NR_SAMPLES 10000
#define START 1234567890123ULL
#define STEP 1000003

/* As rings are drained in turn: each run of 1,000 samples comes twice, the even ones and then the odd. */
static u64 time_of(u32 i)
{
	return START + (u64)(i / 1000 * 1000 + i % 500 * 2 + i / 500 % 2) * STEP;
}

static struct time_axis add_samples(struct arena *arena, struct stack *stack, u32 nr)
{
	struct time_slices slices = {};

	stack->first = time_of(0);
	for (u32 i = 0; i < nr; i++) {
		assert_int_equal(time_slices__add(&slices, arena, stack, time_of(i), i), 0);
		cost__add(&stack->cost, (struct cost){ 1, i });
	}
	return time_slices__axis(&slices);
}

static void each_sample_is_in_the_slice_of_its_time(__unused_arg void **state)
{
	struct arena arena __cleanup(arena__deinit) = {};
	struct cost costs[MAX_TIME_SLICES] = {}, wanted[MAX_TIME_SLICES] = {};
	struct stack stack = {};
	struct time_axis axis = add_samples(&arena, &stack, NR_SAMPLES);

	assert_in_range(axis.nr, MAX_TIME_SLICES / 2 - 2, MAX_TIME_SLICES - 2);
	assert_int_equal(time_axis__edge(&axis, axis.nr), (NR_SAMPLES - 1ULL) * STEP);
	for (u32 i = 0; i < NR_SAMPLES; i++) {
		u32 slice = axis.nr - 1;

		while (time_of(i) - START < time_axis__edge(&axis, slice))
			slice--;
		cost__add(&wanted[slice], (struct cost){ 1, i });
	}
	assert_int_equal(time_axis__spread(&axis, &stack, costs), BIT(axis.nr) - 1);
	assert_memory_equal(costs, wanted, sizeof(costs));
}

static void a_part_of_a_stack_keeps_its_own_sum(__unused_arg void **state)
{
	struct arena arena __cleanup(arena__deinit) = {};
	struct cost costs[MAX_TIME_SLICES] = {}, sum = {};
	struct stack stack = {};
	struct time_axis axis = add_samples(&arena, &stack, NR_SAMPLES);

	stack.cost = (struct cost){ 777, 1234567 };
	time_axis__spread(&axis, &stack, costs);
	for (u32 i = 0; i < axis.nr; i++) {
		assert_in_range(costs[i].samples, 1, 2 * 777 / axis.nr + 1);
		cost__add(&sum, costs[i]);
	}
	assert_memory_equal(&sum, &stack.cost, sizeof(sum));
}

static void a_stack_in_one_slice_takes_no_memory(__unused_arg void **state)
{
	struct arena arena __cleanup(arena__deinit) = {};
	struct cost costs[MAX_TIME_SLICES] = {};
	struct stack common = {}, rare = { .first = START + 5000ULL * STEP };
	struct time_axis axis = add_samples(&arena, &common, NR_SAMPLES);
	struct time_slices slices = { axis.first, axis.last, NR_SAMPLES, axis.shift };
	u32 slice;

	for (u32 i = 0; i < 3; i++) {
		assert_int_equal(time_slices__add(&slices, &arena, &rare, rare.first + i, 7), 0);
		cost__add(&rare.cost, (struct cost){ 1, 7 });
	}
	assert_null(rare.times);

	slice = __builtin_ctzll(time_axis__spread(&axis, &rare, costs));
	assert_in_range(rare.first - START, time_axis__edge(&axis, slice),
			time_axis__edge(&axis, slice + 1));
	assert_memory_equal(&costs[slice], &rare.cost, sizeof(rare.cost));
}

static void a_few_samples_make_no_slices(__unused_arg void **state)
{
	struct arena arena __cleanup(arena__deinit) = {};
	struct stack stack = {};

	assert_int_equal(add_samples(&arena, &stack, 100).nr, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_sample_is_in_the_slice_of_its_time),
		cmocka_unit_test(a_part_of_a_stack_keeps_its_own_sum),
		cmocka_unit_test(a_stack_in_one_slice_takes_no_memory),
		cmocka_unit_test(a_few_samples_make_no_slices),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
