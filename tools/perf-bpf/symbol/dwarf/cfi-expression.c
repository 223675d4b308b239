// SPDX-License-Identifier: GPL-2.0-only
/* The DWARF operations that PLT stubs, signal frames and realigned stacks are described with. */
#include <dwarf.h>

#include "symbol/dwarf/cfi.h"

#define STACK_DEPTH 32

struct machine {
	const struct cfi_frame *frame;
	u64 cfa;
	u64 stack[STACK_DEPTH];
	size_t depth;
};

static bool push(struct machine *machine, u64 value)
{
	if (machine->depth == STACK_DEPTH)
		return false;
	machine->stack[machine->depth++] = value;
	return true;
}

static bool pop(struct machine *machine, u64 *value)
{
	if (!machine->depth)
		return false;
	*value = machine->stack[--machine->depth];
	return true;
}

static bool push_register(struct machine *machine, u64 reg, u64 offset)
{
	u64 value;

	return cfi_frame__reg(machine->frame, reg, &value) && push(machine, value + offset);
}

static bool run_binary(struct machine *machine, u8 atom)
{
	u64 a, b;

	if (!pop(machine, &b) || !pop(machine, &a))
		return false;

	switch (atom) {
	case DW_OP_plus:
		return push(machine, a + b);
	case DW_OP_minus:
		return push(machine, a - b);
	case DW_OP_mul:
		return push(machine, a * b);
	case DW_OP_and:
		return push(machine, a & b);
	case DW_OP_or:
		return push(machine, a | b);
	case DW_OP_xor:
		return push(machine, a ^ b);
	case DW_OP_shl:
		return push(machine, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(machine, b < 64 ? a >> b : 0);
	case DW_OP_eq:
		return push(machine, a == b);
	case DW_OP_ne:
		return push(machine, a != b);
	case DW_OP_lt:
		return push(machine, (s64)a < (s64)b);
	case DW_OP_le:
		return push(machine, (s64)a <= (s64)b);
	case DW_OP_gt:
		return push(machine, (s64)a > (s64)b);
	case DW_OP_ge:
		return push(machine, (s64)a >= (s64)b);
	case DW_OP_swap:
		return push(machine, b) && push(machine, a);
	case DW_OP_over:
		return push(machine, a) && push(machine, b) && push(machine, a);
	default:
		return false;
	}
}

static bool run(struct machine *machine, const Dwarf_Op *op)
{
	u64 top;

	switch (op->atom) {
	case DW_OP_nop:
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(machine, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(machine, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(machine, op->number, op->number2);
	case DW_OP_call_frame_cfa:
		return push(machine, machine->cfa);
	case DW_OP_plus_uconst:
		return pop(machine, &top) && push(machine, top + op->number);
	case DW_OP_deref:
		return pop(machine, &top) && cfi_frame__load(machine->frame, top, &top) &&
		       push(machine, top);
	case DW_OP_neg:
		return pop(machine, &top) && push(machine, -top);
	case DW_OP_not:
		return pop(machine, &top) && push(machine, ~top);
	case DW_OP_dup:
		return pop(machine, &top) && push(machine, top) && push(machine, top);
	case DW_OP_drop:
		return pop(machine, &top);
	default:
		return run_binary(machine, op->atom);
	}
}

bool cfi_frame__evaluate(const struct cfi_frame *frame, const struct frame_rule *rule, u64 cfa,
			 u64 *value)
{
	struct machine machine = { .frame = frame, .cfa = cfa };

	for (u16 i = 0; i < rule->nr_ops; i++) {
		if (!run(&machine, &rule->ops[i]))
			return false;
	}
	return pop(&machine, value) &&
	       (rule->kind == RULE_EXPRESSION || cfi_frame__load(frame, *value, value));
}
