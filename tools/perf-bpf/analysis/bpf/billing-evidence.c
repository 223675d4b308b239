// SPDX-License-Identifier: GPL-2.0-only
/*
 * The first passes of billing: which hooks the stacks show, and which programs ran under them, in which
 * processes. Filters need no more than that, and are billed here.
 */
#include "analysis/bpf/biller.h"

/* A sample in the first or last instructions of a filter has no caller, and lies just outside the rest. */
#define FILTER_MARGIN 64

struct billed_process *biller__process(struct biller *biller, const struct stack *stack)
{
	u64 hash = process_hash(stack);
	struct billed_process *process = hash_index__find_u64(&biller->process_index, hash);

	if (process)
		return process;
	process = arena__alloc(&biller->arena, sizeof(*process));
	if (!process || array__push(&biller->processes, process))
		return NULL;
	return hash_index__add_u64(&biller->process_index, hash, process) ? NULL : process;
}

struct usage *biller__find_usage(const struct biller *biller, const struct stack *stack,
				 const struct hook_owner *owner)
{
	return hash_index__find_u64(&biller->usage_index,
				    hash_mix(process_hash(stack), (uintptr_t)owner));
}

struct usage *biller__usage(struct biller *biller, const struct stack *stack,
			    const struct hook_owner *owner)
{
	u64 hash = hash_mix(process_hash(stack), (uintptr_t)owner);
	struct usage *usage = hash_index__find_u64(&biller->usage_index, hash);

	if (usage)
		return usage;
	usage = arena__alloc(&biller->arena, sizeof(*usage));
	return usage && !hash_index__add_u64(&biller->usage_index, hash, usage) ? usage : NULL;
}

/* Finds or makes the filter that @stack is in. A socket's runs for whoever sends, so it has no process. */
static struct billed_prog *filter_of(struct biller *biller, const struct stack *stack,
				     const struct hook_frames *frames)
{
	struct billed_prog filter = { .name = "(filter)",
				      .type = "socket_filter",
				      .attached = "socket" };
	const char *entry =
		profile__frame(biller->profile, stack->frames[frames->end - 1])->place.symbol;
	struct billed_prog *known;

	if (frames->kind == HOOK_SECCOMP) {
		filter.type = filter.attached = "seccomp";
		filter.first = stack;
	} else if (strstr(entry, "packet_rcv") || streq(entry, "run_filter")) {
		filter.attached = "packet socket";
	}
	filter.key = hash_mix(hash_string(filter.attached),
			      filter.first ? process_hash(stack) : 0) |
		     BIT(63);

	known = hash_index__find_u64(&biller->filter_index, filter.key);
	if (known)
		return known;
	known = arena__copy(&biller->profile->arena, &filter, sizeof(filter));
	return known && !hash_index__add_u64(&biller->filter_index, filter.key, known) ? known :
											 NULL;
}

int biller__set_bill(struct biller *biller, struct stack *stack, struct bill bill)
{
	struct stack_origin *origin = stack->origin;

	origin->bill = arena__copy(&biller->profile->arena, &bill, sizeof(bill));
	origin->billed_place = &bill.prog->place;
	return origin->bill ? 0 : -ENOMEM;
}

static int note_filter(struct biller *biller, struct stack *stack, const struct hook_frames *frames,
		       struct billed_process *process)
{
	struct billed_prog *filter = filter_of(biller, stack, frames);
	const struct frame *leaf = leaf_of(biller, stack);
	struct span *code = &process->filter_code;

	if (!filter)
		return -ENOMEM;
	if (frames->kind == HOOK_SECCOMP)
		process->filter = filter;
	if (frames->kind == HOOK_SECCOMP && frames->is_in_filter && !leaf->place.symbol)
		*code = (struct span){ min(code->from ?: U64_MAX, leaf->ip - FILTER_MARGIN),
				       max(code->until, leaf->ip + FILTER_MARGIN) };
	return biller__set_bill(biller, stack,
				(struct bill){ filter, frames->kind, frames->end,
					       frames->is_in_filter });
}

/*
 * A sample lands on the instruction after the slow one, and a return from a hook is slow. So we note
 * where each hook returns to, and count the samples at exactly that address as the hook's.
 */
static int note_return(struct biller *biller, const struct stack *stack, struct hook_frames frames)
{
	struct hook_frames *copy;
	u64 addr;

	if (ends_at(biller, stack, frames.end - 1) || hook_kind__is_uprobe(frames.kind))
		return 0;
	addr = profile__frame(biller->profile, stack->frames[frames.end])->ip;
	if (frames.is_foreign || hash_index__find_u64(&biller->returns, addr))
		return 0;

	frames.end = 1;
	copy = arena__copy(&biller->arena, &frames, sizeof(frames));
	return copy ? hash_index__add_u64(&biller->returns, addr, copy) : -ENOMEM;
}

static int note_hook(struct biller *biller, struct stack *stack)
{
	struct hook_frames frames = hook_reader__read(&biller->reader, stack, 0);
	struct billed_process *process;
	struct hook_site *site;

	if (!frames.kind)
		return 0;
	process = biller__process(biller, stack);
	if (!process)
		return -ENOMEM;
	biller->has_uprobes |= hook_kind__is_uprobe(frames.kind);
	if (frames.kind == HOOK_SECCOMP || frames.kind == HOOK_SOCKET_FILTER)
		return note_filter(biller, stack, &frames, process);
	if (frames.kind == HOOK_SYSCALL_ENTER || frames.kind == HOOK_SYSCALL_EXIT)
		process->has_traced_calls |= !is_at_syscall_check(&frames);
	return note_return(biller, stack, frames) ?:
						    biller__site(biller, &frames, stack, true, &site);
}

int biller__outline(struct biller *biller, struct stack *stack)
{
	struct stack_outline outline = hook_reader__outline(&biller->reader, stack);
	struct billed_process *process;

	stack->origin->irq_context = outline.context;
	stack->origin->may_have_bpf = outline.may_have_bpf;
	if (outline.has_other_tracer) {
		process = biller__process(biller, stack);
		if (!process)
			return -ENOMEM;
		process->has_other_tracer = true;
	}
	return outline.may_have_bpf ? note_hook(biller, stack) : 0;
}

static int note_witness(struct hook_site *site, struct hook_owner *owner)
{
	array__for_each(seen, &site->seen) {
		if (*seen == owner)
			return 0;
	}
	return array__push(&site->seen, owner);
}

/* A sample under a program shows where that program runs. */
static int note_prog(struct biller *biller, struct stack *stack, const struct charge *charge)
{
	struct hook_owner *owner = biller__owner_of(biller, charge->frames->frame);
	struct usage *usage = owner ? biller__usage(biller, stack, owner) : NULL;
	struct hook_frames frames = { HOOK_UPROBE };
	struct hook_site *site = NULL;

	if (!usage)
		return -ENOMEM;
	owner->samples += stack->cost.samples;
	usage->samples += stack->cost.samples;

	/* Without callers, the user's address may still be that of a uprobe. */
	if (!ends_at(biller, stack, charge->outermost->index)) {
		frames = hook_reader__read(&biller->reader, stack, charge->outermost->index + 1);
		count_context(&owner->contexts, stack);
		count_context(&usage->contexts, stack);
	}
	if (frames.kind)
		biller__site(biller, &frames, stack, false, &site);
	return site ? note_witness(site, owner) : 0;
}

int biller__note_progs(struct biller *biller, struct stack *stack)
{
	struct charge charge;

	charger__for_each(&charge, &biller->charger, stack) {
		if (charge__is_prog_cost(&charge) && note_prog(biller, stack, &charge))
			return -ENOMEM;
	}
	return biller->charger.err;
}
