// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/timings.h"

#include "tests/support/unit.h"

#define NR_TRIALS 20
#define NR_RUNS 1000

/* In alternate trials, the machine is slower by @drift, and the new version differs by +/- @spread. */
static struct timed_change change_of(double old, double new, double drift, double spread)
{
	struct timings timings __cleanup(timings__deinit) = { .nr_objects = 2 };
	struct timed_prog prog = {};

	for (int i = 0; i < NR_TRIALS; i++) {
		double shift = i % 2 ? drift : -drift, error = i / 2 % 2 ? spread : -spread;
		struct trial a = { { { NR_RUNS, NR_RUNS * (old + shift) } } };
		struct trial b = { { { NR_RUNS, NR_RUNS * (new + shift + error) } } };

		assert_int_equal(array__push(&prog.versions[OLD].trials, a), 0);
		assert_int_equal(array__push(&prog.versions[NEW].trials, b), 0);
	}
	assert_int_equal(array__push(&timings.progs, prog), 0);
	return timings__change(&timings, timings.progs.items);
}

TEST(drift_that_both_share_hides_no_change)
{
	struct timed_change change = change_of(200, 206, 50, 1);

	assert_int_equal(change.verdict, VERDICT_WORSE);
	assert_float_equal(change.growth, 0.03, 1e-6);
	assert_int_equal(change_of(206, 200, 50, 1).verdict, VERDICT_BETTER);
}

TEST(spread_between_trials_is_noise)
{
	assert_int_equal(change_of(200, 206, 0, 30).verdict, VERDICT_NOISE);
}

TEST(steady_but_tiny_changes_are_noise)
{
	assert_int_equal(change_of(1000, 1008, 0, 0.1).verdict, VERDICT_NOISE);
	assert_int_equal(change_of(1, 3, 0, 0.1).verdict, VERDICT_NOISE);
}

/* Less the empty program's time, that of a very short one can be negative. */
TEST(no_program_gets_quicker_by_more_than_all_its_time)
{
	struct timed_change change = change_of(0.5, -4, 0, 0.1);

	assert_int_equal(change.verdict, VERDICT_NOISE);
	assert_float_equal(change.growth, 0, 1e-6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(drift_that_both_share_hides_no_change),
		cmocka_unit_test(spread_between_trials_is_noise),
		cmocka_unit_test(steady_but_tiny_changes_are_noise),
		cmocka_unit_test(no_program_gets_quicker_by_more_than_all_its_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
