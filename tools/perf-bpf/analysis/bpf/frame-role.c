// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/frame-role.h"

/* Prefixes of kernel symbols. Entry points are listed for x86, arm64, s390, powerpc and riscv. */
static const struct {
	const char *prefix;
	enum frame_role role;
} roles[] = {
	{ "__bpf_prog_enter", ROLE_TRAMPOLINE_HELPER },
	{ "__bpf_prog_exit", ROLE_TRAMPOLINE_HELPER },
	{ "__bpf_tramp_e", ROLE_TRAMPOLINE_HELPER },
	{ "___bpf_prog_run", ROLE_INTERPRETER },

	{ "__do_softirq", ROLE_INTERRUPT },
	{ "handle_softirqs", ROLE_INTERRUPT },
	{ "asm_sysvec_", ROLE_INTERRUPT },
	{ "asm_common_interrupt", ROLE_INTERRUPT },
	{ "asm_exc_nmi", ROLE_INTERRUPT },
	{ "end_repeat_nmi", ROLE_INTERRUPT },
	{ "fred_extint", ROLE_INTERRUPT },
	{ "ret_from_intr", ROLE_INTERRUPT },
	{ "apic_timer_interrupt", ROLE_INTERRUPT },
	{ "el1h_64_irq", ROLE_INTERRUPT },
	{ "el1h_64_fiq", ROLE_INTERRUPT },
	{ "el1_irq", ROLE_INTERRUPT },
	{ "io_int_handler", ROLE_INTERRUPT },
	{ "ext_int_handler", ROLE_INTERRUPT },
	{ "hardware_interrupt_common", ROLE_INTERRUPT },
	{ "decrementer_common", ROLE_INTERRUPT },
	{ "handle_riscv_irq", ROLE_INTERRUPT },

	{ "asm_exc_page_fault", ROLE_FAULT },
	{ "exc_page_fault", ROLE_FAULT },
	{ "el1h_64_sync", ROLE_FAULT },
	{ "pgm_check_handler", ROLE_FAULT },
	{ "do_page_fault", ROLE_FAULT },
};

enum frame_role frame__role(const struct frame *frame)
{
	const char *symbol = frame->place.symbol;

	if (!symbol || frame->at.dso->kind < DSO_KERNEL)
		return ROLE_OTHER;
	if (bpf_symbol__name(symbol))
		return ROLE_PROG;
	if (frame->at.dso->kind == DSO_KSYMBOL)
		return starts_with(symbol, "bpf_") ? ROLE_TRAMPOLINE : ROLE_OTHER;

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (symbol[0] == roles[i].prefix[0] && starts_with(symbol, roles[i].prefix))
			return roles[i].role;
	}
	return ROLE_OTHER;
}
