// SPDX-License-Identifier: GPL-2.0-only
/* diff's statistics, against published tables and against simulated drift. */
#include "analysis/diff/noise.h"

#include <math.h>

#include "tests/support/unit.h"

#define NR_TRIALS 4000

static double p_value_of(double t, u32 freedom)
{
	struct estimate a = { t, 0.5, 0.5, freedom }, b = { 0, 0.5, 0.5, freedom };

	return estimates__p_value(a, b);
}

TEST(p_values_are_those_of_students_table)
{
	assert_true(fabs(p_value_of(2.447, 6) - 0.05) < 1e-4);
	assert_true(fabs(p_value_of(3.169, 10) - 0.01) < 1e-4);
	assert_true(fabs(p_value_of(2.042, 30) - 0.05) < 1e-4);
}

static double normal(unsigned short seed[3])
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* How often a change is called real, if the machine drifts by 3% but each recording looks steady. */
static double alarm_rate(u32 nr_recordings, double factor)
{
	unsigned short seed[3] = { 1, 2, 3 };
	double nr_alarms = 0;

	for (int trial = 0; trial < NR_TRIALS; trial++) {
		struct observations old = {}, new = {};

		for (u32 i = 0; i < nr_recordings; i++) {
			observations__add(&old, 100 + 3 * normal(seed), 0.01, 1);
			observations__add(&new, factor * (100 + 3 * normal(seed)), 0.01, 1);
		}
		nr_alarms += estimates__p_value(observations__mean(&old, &new),
						observations__mean(&new, &old)) < FALSE_ALARM_RATE;
	}
	return nr_alarms / NR_TRIALS;
}

TEST(drift_between_recordings_is_no_change)
{
	for (u32 nr = 3; nr <= 9; nr += 2)
		assert_true(alarm_rate(nr, 1) <= 0.05);
}

TEST(ten_percent_is_found)
{
	assert_true(alarm_rate(5, 1.1) > 0.95);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(p_values_are_those_of_students_table),
		cmocka_unit_test(drift_between_recordings_is_no_change),
		cmocka_unit_test(ten_percent_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
