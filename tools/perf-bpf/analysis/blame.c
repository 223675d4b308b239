// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/blame.h"

/* By the start of a kernel symbol's name. x86, arm64, s390, powerpc and riscv, in that order. */
static const struct {
	const char *prefix;
	enum frame_role role;
} roles[] = {
	{ "__bpf_prog_enter", ROLE_GLUE_HELPER },
	{ "__bpf_prog_exit", ROLE_GLUE_HELPER },
	{ "__bpf_tramp_e", ROLE_GLUE_HELPER },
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

static enum frame_role role_of(const struct frame *frame)
{
	const char *symbol = frame->place.symbol;

	if (!symbol || frame->at.dso->kind < DSO_KERNEL)
		return ROLE_OTHER;
	if (bpf_symbol__name(symbol))
		return ROLE_PROG;
	if (frame->at.dso->kind == DSO_KSYMBOL)
		return starts_with(symbol, "bpf_") ? ROLE_GLUE : ROLE_OTHER;

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (symbol[0] == roles[i].prefix[0] && starts_with(symbol, roles[i].prefix))
			return roles[i].role;
	}
	return ROLE_OTHER;
}

int blame__init(struct blame *blame, struct profile *profile)
{
	*blame = (struct blame){ profile, callsites__for(&profile->recording) };
	blame->frames = calloc(profile__nr_frames(profile) + 1, sizeof(*blame->frames));
	if (!blame->frames)
		return -ENOMEM;

	for (size_t id = 0; id < profile__nr_frames(profile); id++)
		blame->frames[id].role = role_of(profile__frame(profile, id));
	return 0;
}

void blame__deinit(struct blame *blame)
{
	callsites__deinit(&blame->sites);
	free(take_pointer(blame->frames));
}

const struct callsite *blame__site(struct blame *blame, u32 frame)
{
	struct frame_blame *known = &blame->frames[frame];

	if (!known->has_site &&
	    callsites__find(&blame->sites, profile__frame(blame->profile, frame), &known->site))
		return NULL;
	known->has_site = true;
	return &known->site;
}

int blame__depth(struct blame *blame, const struct stack *stack)
{
	bool is_in_fault = false;

	for (u32 i = 0; i < stack->key.depth; i++) {
		enum frame_role role = blame__role(blame, stack->frames[i]);
		const struct callsite *site;

		if (role == ROLE_INTERRUPT)
			return i + 1;

		/* For a kernel whose entry points have other names, or none: the code tells too. */
		if (role == ROLE_PROG && i && !is_in_fault &&
		    blame__role(blame, stack->frames[i - 1]) == ROLE_OTHER) {
			site = blame__site(blame, stack->frames[i]);
			if (!site || site->kind == CALLSITE_INTERRUPT)
				return site ? (int)i : -ENOMEM;
		}
		is_in_fault = role == ROLE_FAULT || (is_in_fault && role != ROLE_PROG);
	}
	return stack->key.depth;
}
