// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/cfi.h"

#include <dwarf.h>

#include "symbol/dwarf/dwarf-open.h"

#define MAX_OPS 256

void cfi__init(struct cfi *cfi, const struct elf_file *code, struct elf_file *with_debug_frame)
{
	*cfi = (struct cfi){
		.eh_frame = code->elf ? dwarf_getcfi_elf(code->elf) : NULL,
		.debug_file = with_debug_frame->elf ? with_debug_frame : NULL,
	};
}

void cfi__deinit(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->debug);
}

/* Leaves @frame alone if there is none. */
static int find_frame(struct cfi *cfi, u64 addr, Dwarf_Frame **frame)
{
	if (!dwarf_cfi_addrframe(cfi->eh_frame, addr, frame))
		return 0;
	if (cfi->debug_file &&
	    elf_file__open_dwarf(take_pointer(cfi->debug_file), DWARF_FOR_FRAMES, &cfi->debug))
		return -ENOMEM;
	dwarf_cfi_addrframe(dwarf_getcfi(cfi->debug), addr, frame);
	return 0;
}

/* libdw gives every rule as an expression. Nearly all are a base and an offset. */
static int compile(struct frame_rule *rule, const Dwarf_Op *ops, size_t nr, bool is_value,
		   struct arena *arena)
{
	if (nr && ops[nr - 1].atom == DW_OP_stack_value) {
		is_value = true;
		nr--;
	}

	if (!nr || nr > MAX_OPS) {
		rule->kind = RULE_UNDEFINED;
	} else if (ops[0].atom == DW_OP_call_frame_cfa &&
		   (nr == 1 || (nr == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		rule->kind = is_value ? RULE_OFFSET : RULE_SAVED;
		rule->offset = nr == 2 ? ops[1].number : 0;
	} else if (nr == 1 &&
		   (ops[0].atom == DW_OP_regx || (is_value && ops[0].atom == DW_OP_bregx))) {
		rule->kind = RULE_REGISTER;
		rule->from = min(ops[0].number, NR_FRAME_REGS);
		rule->offset = ops[0].atom == DW_OP_bregx ? ops[0].number2 : 0;
	} else {
		rule->kind = is_value ? RULE_EXPRESSION : RULE_SAVED_EXPRESSION;
		rule->nr_ops = nr;
		rule->ops = arena__copy(arena, ops, nr * sizeof(*ops));
		return rule->ops ? 0 : -ENOMEM;
	}
	return 0;
}

static int compile_registers(struct frame_rules *rules, Dwarf_Frame *frame, struct arena *arena)
{
	for (int reg = 0; reg < NR_FRAME_REGS; reg++) {
		Dwarf_Op room[3], *ops;
		size_t nr;

		if (dwarf_frame_register(frame, reg, room, &ops, &nr))
			continue;

		/*
		 * With no operations, libdw means "same value" if @ops is NULL and "undefined" if
		 * not. But it also says "undefined" of registers that the ABI preserves, such as
		 * %rbx.
		 */
		if (!nr && (!ops || reg != rules->return_reg))
			continue;

		rules->regs[rules->nr] = (struct frame_rule){ .reg = reg };
		if (compile(&rules->regs[rules->nr++], ops, nr, false, arena))
			return -ENOMEM;
	}
	return 0;
}

int cfi__rules(struct cfi *cfi, u64 addr, struct arena *arena, struct frame_rules **result)
{
	size_t most = sizeof(**result) + NR_FRAME_REGS * sizeof(struct frame_rule), nr;
	Dwarf_Frame *frame __autofree = NULL;
	struct frame_rules *rules __autofree = calloc(1, most);
	Dwarf_Op *ops;
	int return_reg;

	*result = NULL;
	if (!rules || find_frame(cfi, addr, &frame))
		return -ENOMEM;

	return_reg = frame ? dwarf_frame_info(frame, NULL, NULL, &rules->is_signal) : -1;
	if (return_reg < 0 || return_reg >= NR_FRAME_REGS || dwarf_frame_cfa(frame, &ops, &nr))
		return 0;
	rules->return_reg = return_reg;

	if (compile(&rules->cfa, ops, nr, true, arena) || compile_registers(rules, frame, arena))
		return -ENOMEM;
	*result = arena__copy(arena, rules, sizeof(*rules) + rules->nr * sizeof(rules->regs[0]));
	return *result ? 0 : -ENOMEM;
}
