// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/skid.h"

/* How far from the end of a skid we look for the call. It also bounds the work in a huge function. */
#define MAX_SKID_INSNS 256

/* A direct call may enter a function after its landing pad for indirect branches. */
#define MAX_LANDING_PAD 8

static bool is_same_function(const struct frame *a, const struct frame *b)
{
	return a->place.symbol && b->place.symbol && a->at.dso == b->at.dso &&
	       a->at.addr - a->place.offset == b->at.addr - b->place.offset;
}

u32 skid__skip_calls(const struct profile *profile, const struct stack *stack)
{
	const struct frame *sampled = profile__frame(profile, stack->frames[0]);
	u32 end = stack->key.depth;

	for (u32 i = 1; i < end; i++) {
		const struct frame *frame = profile__frame(profile, stack->frames[i]);

		if (is_same_function(frame, sampled))
			return i + 1;

		/* Beyond a program's own caller, a match would be an earlier run of the function. */
		if (frame__is_in_prog(frame))
			end = min(end, i + 2);
	}
	return 0;
}

/* Whether @insn calls the function that @callee is in or, if @callee is NULL, anything at all. */
static bool is_call_of(const struct insn *insn, const struct frame *callee)
{
	if (insn->kind != INSN_CALL || !callee)
		return insn->kind == INSN_CALL;
	return callee->place.symbol &&
	       insn->value - (callee->ip - callee->place.offset) <= MAX_LANDING_PAD;
}

const struct insn *skid__find_call(const struct func_code *code, u64 offset,
				   const struct frame *callee)
{
	const struct insn *here = native_code__at(&code->native, offset);
	const struct insn *insns = code->native.insns.items, *before = NULL, *later = NULL;
	size_t index;

	if (!here)
		return NULL;

	index = here - insns;
	for (size_t i = index - min(index, MAX_SKID_INSNS); i < index; i++) {
		if (is_call_of(&insns[i], callee))
			before = &insns[i];
	}

	/*
	 * A backward jump further on may put @offset in a loop. If that loop has a call and does not
	 * contain @before, then the call in its previous iteration ran more recently than @before.
	 */
	for (size_t i = index; i < min(index + MAX_SKID_INSNS, code->native.insns.nr); i++) {
		u64 target = insns[i].value - code->func.addr;

		if (is_call_of(&insns[i], callee))
			later = &insns[i];
		else if (later && insns[i].kind == INSN_JUMP && target <= here->offset &&
			 (!before || target > before->offset))
			return later;
	}
	return before;
}
