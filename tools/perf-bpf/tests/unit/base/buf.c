// SPDX-License-Identifier: GPL-2.0-only
/* Numbers must come out as printf() has them. */
#include "base/buf.h"

#include <stdio.h>

#include "tests/support/unit.h"

static void expect_as_printf(u64 value, int width)
{
	struct buf got __autobuf = {};
	char wanted[256];

	snprintf(wanted, sizeof(wanted), "%*llu|%0*llu|%*llx|%0*llx", width, value, width, value,
		 width, value, width, value);
	buf__decimal(&got, value, width, ' ');
	buf__putc(&got, '|');
	buf__decimal(&got, value, width, '0');
	buf__putc(&got, '|');
	buf__hex(&got, value, width, ' ');
	buf__putc(&got, '|');
	buf__hex(&got, value, width, '0');
	assert_string_equal(buf__string(&got), wanted);
}

TEST(every_length_at_every_width)
{
	for (int width = 0; width < 40; width++) {
		for (u64 power = 1, digits = 0; digits < 20; power *= 10, digits++) {
			expect_as_printf(power - 1, width);
			expect_as_printf(power, width);
		}
		expect_as_printf(U64_MAX, width);
	}
}

/* Four digits are split at a time, by multiplying. */
TEST(any_four_digits_in_either_half)
{
	for (u64 four = 0; four < 10000; four++)
		expect_as_printf(four * 10000 + (9999 - four), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_length_at_every_width),
		cmocka_unit_test(any_four_digits_in_either_half),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
