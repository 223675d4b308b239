// SPDX-License-Identifier: GPL-2.0-only
/* Macros that look like functions must act like them, and evaluate each argument exactly once. */
#include "base/array.h"
#include "base/hash.h"

#include "tests/support/unit.h"

static int nr_evaluations;

static void count(void)
{
	nr_evaluations++;
}

#define COUNTED(value) (count(), (value))

static void assert_evaluations(int expected)
{
	assert_int_equal(nr_evaluations, expected);
	nr_evaluations = 0;
}

static int compare_ints(const void *a, const void *b)
{
	return compare(*(const int *)a, *(const int *)b);
}

TEST(arithmetic_evaluates_once)
{
	assert_int_equal(min(COUNTED(1), COUNTED(2)), 1);
	assert_evaluations(2);
	assert_int_equal(max(COUNTED(1), COUNTED(2)), 2);
	assert_evaluations(2);
	assert_int_equal(compare(COUNTED(1), COUNTED(2)), -1);
	assert_evaluations(2);
	assert_int_equal(round_up(COUNTED(7), COUNTED(3)), 9);
	assert_evaluations(2);
	assert_int_equal(min(max(COUNTED(9), COUNTED(2)), max(COUNTED(5), COUNTED(4))), 5);
	assert_evaluations(4);
}

TEST(arithmetic_uses_the_common_type)
{
	const char *text = "ab";
	u64 large = U64_MAX, zero = 0;
	int negative = -1, step = 256;
	u8 small = 200;

	assert_int_equal(max(small, large), U64_MAX);
	assert_int_equal(min(small, negative), -1);
	assert_int_equal(round_up(small, step), 256);
	assert_int_equal(compare(large, zero), 1);
	assert_true(min(1, 0.5) == 0.5);
	assert_ptr_equal(max(text, text + 1), text + 1);
}

TEST(arrays_evaluate_once)
{
	ARRAY(int) numbers = {};
	int digits = 0;

	assert_int_equal(array__reserve(COUNTED(&numbers), COUNTED(1)), 0);
	assert_evaluations(2);
	for (int i = 3; i > 0; i--)
		assert_int_equal(array__push(COUNTED(&numbers), COUNTED(i)), 0);
	assert_evaluations(6);
	array__sort(COUNTED(&numbers), compare_ints);
	assert_evaluations(1);

	array__for_each(number, COUNTED(&numbers)) {
		digits = digits * 10 + *number;
		if (*number == 2)
			break;
	}
	assert_int_equal(digits, 12);
	assert_evaluations(1);
	array__deinit(COUNTED(&numbers));
	assert_evaluations(1);
}

TEST(pushed_value_sees_the_array_as_it_was)
{
	ARRAY(size_t) sizes __autofree_array = {};

	for (size_t i = 0; i < 100; i++) {
		assert_int_equal(array__push(&sizes, sizes.nr), 0);
		assert_int_equal(sizes.items[i], i);
	}
}

TEST(hash_lookup_evaluates_once)
{
	struct hash_index index = {};
	int values[] = { 1, 2 }, sum = 0, *value;

	assert_int_equal(hash_index__add(&index, 7, &values[0]), 0);
	assert_int_equal(hash_index__add(&index, 7, &values[1]), 0);
	hash_index__for_each(value, COUNTED(&index), COUNTED(7))
		sum += *value;
	assert_int_equal(sum, 3);
	assert_evaluations(2);
	hash_index__deinit(&index);
}

TEST(take_pointer_evaluates_once)
{
	const char *texts[] = { "a" };

	assert_string_equal(take_pointer(texts[COUNTED(0)]), "a");
	assert_null(texts[0]);
	assert_evaluations(1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_evaluates_once),
		cmocka_unit_test(arithmetic_uses_the_common_type),
		cmocka_unit_test(arrays_evaluate_once),
		cmocka_unit_test(pushed_value_sees_the_array_as_it_was),
		cmocka_unit_test(hash_lookup_evaluates_once),
		cmocka_unit_test(take_pointer_evaluates_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
