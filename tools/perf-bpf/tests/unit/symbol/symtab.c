// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/common/symtab.h"

#include "tests/support/unit.h"

/* Symbols of 6 bytes every 10 from 100 on, added from the last to the first. */
TEST(any_address_in_a_table_of_any_size)
{
	for (u64 nr = 0; nr < 70; nr++) {
		struct symtab symtab __cleanup(symtab__deinit) = {};

		for (u64 start = 100 + 10 * nr; (start -= 10) >= 100;)
			assert_int_equal(symtab__add(&symtab,
						     (struct symbol){ start, start + 6, "f" }),
					 0);
		assert_int_equal(symtab__sort(&symtab), 0);

		for (u64 addr = 0; addr < 900; addr++) {
			const struct symbol *symbol = symtab__find(&symtab, addr);
			bool is_covered = addr >= 100 && addr < 100 + 10 * nr && addr % 10 < 6;

			assert_int_equal(symbol ? symbol->start : 0,
					 is_covered ? addr / 10 * 10 : 0);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_address_in_a_table_of_any_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
