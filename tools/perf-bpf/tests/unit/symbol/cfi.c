// SPDX-License-Identifier: GPL-2.0-only
/* The expressions of call frame information, by the stack machine of DWARF 5, section 2.5.1. */
#include <dwarf.h>

#include "symbol/dwarf/cfi.h"
#include "tests/support/unit.h"

#define CFA 0x7000
#define STACK_ADDR 0x1000
#define REFUSED 0xdead

#define EVALUATE(...)                                   \
	({                                              \
		const Dwarf_Op ops[] = { __VA_ARGS__ }; \
		evaluate(ops, ARRAY_SIZE(ops));         \
	})
#define BINARY(a, op, b) EVALUATE({ DW_OP_consts, a }, { DW_OP_consts, b }, { op })

static u64 evaluate(const Dwarf_Op *ops, u16 nr)
{
	const u64 stack[] = { 11, 22 };
	struct frame_rule rule = { RULE_EXPRESSION, .nr_ops = nr, .ops = ops };
	struct cfi_frame frame = { .stack = cursor__over(stack, sizeof(stack), false),
				   STACK_ADDR,
				   sizeof(u64) };
	u64 value;

	cfi_frame__set(&frame, 7, STACK_ADDR);
	return cfi_frame__evaluate(&frame, &rule, CFA, &value) ? value : REFUSED;
}

TEST(the_older_operand_is_on_the_left)
{
	assert_int_equal(BINARY(9, DW_OP_minus, 2), 7);
	assert_int_equal(BINARY(9, DW_OP_mul, 2), 18);
	assert_int_equal(BINARY(12, DW_OP_and, 6), 4);
	assert_int_equal(BINARY(12, DW_OP_or, 6), 14);
	assert_int_equal(BINARY(12, DW_OP_xor, 6), 10);
	assert_int_equal(BINARY(9, DW_OP_shl, 2), 36);
	assert_int_equal(BINARY(9, DW_OP_shr, 2), 2);
	assert_int_equal(BINARY(9, DW_OP_shl, 64), 0);
}

TEST(comparisons_are_signed)
{
	assert_int_equal(BINARY(-1, DW_OP_lt, 1), 1);
	assert_int_equal(BINARY(-1, DW_OP_le, 1), 1);
	assert_int_equal(BINARY(-1, DW_OP_gt, 1), 0);
	assert_int_equal(BINARY(-1, DW_OP_ge, 1), 0);
	assert_int_equal(BINARY(1, DW_OP_ge, 1), 1);
	assert_int_equal(BINARY(1, DW_OP_eq, 1), 1);
	assert_int_equal(BINARY(1, DW_OP_ne, 1), 0);
}

TEST(the_stack_can_be_rearranged)
{
	assert_int_equal(BINARY(9, DW_OP_drop, 2), 9);
	assert_int_equal(BINARY(9, DW_OP_swap, 2), 9);
	assert_int_equal(EVALUATE({ DW_OP_lit3 }, { DW_OP_lit5 }, { DW_OP_over }, { DW_OP_minus }),
			 2);
	assert_int_equal(EVALUATE({ DW_OP_lit3 }, { DW_OP_dup }, { DW_OP_mul }, { DW_OP_neg },
				  { DW_OP_not }),
			 8);
}

TEST(registers_and_memory_come_from_the_frame)
{
	assert_int_equal(EVALUATE({ DW_OP_bregx, 7, 8 }, { DW_OP_deref }), 22);
	assert_int_equal(EVALUATE({ DW_OP_call_frame_cfa }, { DW_OP_plus_uconst, 8 }), CFA + 8);
}

TEST(what_cannot_be_known_is_refused)
{
	assert_int_equal(EVALUATE({ DW_OP_breg6 }), REFUSED);
	assert_int_equal(EVALUATE({ DW_OP_breg7, 9 }, { DW_OP_deref }), REFUSED);
	assert_int_equal(EVALUATE({ DW_OP_lit1 }, { DW_OP_plus }), REFUSED);
	assert_int_equal(BINARY(1, DW_OP_skip, 1), REFUSED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_older_operand_is_on_the_left),
		cmocka_unit_test(comparisons_are_signed),
		cmocka_unit_test(the_stack_can_be_rearranged),
		cmocka_unit_test(registers_and_memory_come_from_the_frame),
		cmocka_unit_test(what_cannot_be_known_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
