/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Charging: which BPF programs a sampled stack counts for. Every command gets its figures from here,
 * so that they agree.
 *
 * A sample counts once for each program in its stack, unless an interrupt came between the program
 * and the sample. So a program pays for its subprograms, its helpers, its page faults and any
 * program that these trigger. Trampolines, dispatchers and the interpreter are charged like
 * programs, but only for their own work.
 *
 *	struct charge charge;
 *
 *	charger__for_each(&charge, &charger, stack) {
 *		if (charge__is_prog_cost(&charge))
 *			...
 *	}
 *	return charger.err;
 */
#ifndef PERF_BPF_ANALYSIS_BPF_CHARGE_H
#define PERF_BPF_ANALYSIS_BPF_CHARGE_H

#include "analysis/bpf/callsite.h"
#include "analysis/bpf/frame-role.h"
#include "analysis/profile/profile.h"

struct code_site;

/* One of a program's frames in one stack. */
struct charged_frame {
	/*
	 * Valid for as long as the charger. It is usually the recorded frame. After a skid (see
	 * skid.h) it may be a copy with the same id, moved back to the return address of the call.
	 */
	const struct frame *frame;
	const struct frame *callee; /* what ran on top of it; NULL if the sample is in @frame */
	const struct charged_frame *outer; /* the same program's next frame outwards, or NULL */
	u32 index; /* in stack.frames */

	struct code_site *site; /* private: see charger__callsite() */
};

/* One program's part in one stack. */
struct charge {
	const struct charged_frame *frames; /* the innermost; the others follow by @outer */
	const struct charged_frame *outermost;
	enum frame_role role; /* ROLE_PROG, ROLE_TRAMPOLINE or ROLE_INTERPRETER */
	bool is_interrupted; /* an interrupt came between, so the sample is not its cost */
	u32 first_caller; /* as in struct charge_iter */
};

/* Whether a real program pays for the sample, as opposed to a trampoline or an interrupted one. */
static inline bool charge__is_prog_cost(const struct charge *charge)
{
	return charge->role == ROLE_PROG && !charge->is_interrupted;
}

#define charge__for_each_frame(at, charge) \
	for (const struct charged_frame *at = (charge)->frames; at; at = at->outer)

/* Walks the stacks of one profile, and caches what it learns about frames. Not thread-safe. */
struct charger {
	struct profile *profile;
	struct callsites sites;
	int err; /* -ENOMEM once any walk has failed; such a walk yields nothing */

	/* Private. */
	u8 *roles; /* by frame id */
	struct code_site **site_of_frame;
	struct hash_index progs, skids;
	struct arena arena;
	u64 nr_walks;
	ARRAY(struct charged_frame) frames;
	ARRAY(struct charge) charges;
};

/* Returns 0 or -ENOMEM, and needs charger__deinit() either way. */
int charger__init(struct charger *charger, struct profile *profile);
void charger__deinit(struct charger *charger);

/*
 * What @at was calling, according to the program's code. If it has no callee, that is a helper which
 * was inlined there, or CALLSITE_NONE. The result belongs to the charger, and is NULL when out of memory.
 */
const struct callsite *charger__callsite(struct charger *charger, const struct charged_frame *at);

struct charge_iter {
	const struct charger *charger;
	size_t next;

	/* The index of the sampled function's caller. Frames from 1 up to it came from a skid. */
	u32 first_caller;
};

/* Starts on @stack. That ends the charger's previous walk, whose charges are no longer valid. */
struct charge_iter charger__walk(struct charger *charger, const struct stack *stack);

/* Steps to the next program in the stack, innermost first. Returns false after the last. */
static inline bool charge_iter__next(struct charge_iter *iter, struct charge *charge)
{
	if (iter->next == iter->charger->charges.nr)
		return false;
	*charge = iter->charger->charges.items[iter->next++];
	charge->first_caller = iter->first_caller;
	return true;
}

#define charger__for_each(charge, charger, stack)                      \
	for (struct charge_iter iter_ = charger__walk(charger, stack); \
	     charge_iter__next(&iter_, charge);)

/*
 * The innermost frame of the innermost program that pays for @stack, or NULL if none does. This is
 * a walk like any other, so the result is valid until the next one.
 */
const struct charged_frame *charger__innermost(struct charger *charger, const struct stack *stack);

/*
 * A key that is the same for all frames of one program: its id. A trampoline, or a program whose id
 * was not recorded, gets a hash of its symbol with the top bit set, so that it equals no id.
 */
u64 charge__key(const struct frame *frame, enum frame_role role);

#endif
