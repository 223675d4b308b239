// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/charge.h"

#include "analysis/bpf/skid.h"

/*
 * One for each program. A program can have several frames in a stack, and this leads from each to
 * the one charge. It is stale unless @last_walk is the current walk, so it never needs clearing.
 */
struct prog_state {
	u64 last_walk;
	u32 charge; /* an index into charger.charges */
};

/* What is known about one address in a program, a trampoline or the interpreter. */
struct code_site {
	const struct frame *frame; /* NULL if a skid ended here, but no call leads here */
	struct prog_state *prog;
	bool has_call,
		has_inlined; /* they have been looked up, which means disassembling the function */
	struct callsite call, inlined;
};

/* The state of one pass over a stack, from the sampled address outwards. */
struct walk {
	const struct stack *stack;
	const struct frame *callee; /* the frame visited last, which this one had called */
	enum frame_role callee_role;
	bool is_interrupted; /* we have passed an interrupt's entry: outer frames do not pay */
	bool is_in_fault; /* we have passed a page fault's entry, but no program since */
};

int charger__init(struct charger *charger, struct profile *profile)
{
	size_t nr = profile__nr_frames(profile) + 1;

	*charger = (struct charger){
		.profile = profile,
		.sites = callsites__for(&profile->recording),
		.roles = calloc(nr, sizeof(*charger->roles)),
		.site_of_frame = calloc(nr, sizeof(struct code_site *)),
	};
	return charger->roles && charger->site_of_frame ? 0 : -ENOMEM;
}

void charger__deinit(struct charger *charger)
{
	callsites__deinit(&charger->sites);
	free(take_pointer(charger->roles));
	free(take_pointer(charger->site_of_frame));
	hash_index__deinit(&charger->progs);
	hash_index__deinit(&charger->skids);
	arena__deinit(&charger->arena);
	array__deinit(&charger->frames);
	array__deinit(&charger->charges);
}

u64 charge__key(const struct frame *frame, enum frame_role role)
{
	u32 id = role == ROLE_PROG ? frame->at.dso->prog_id : 0;

	return id ?: hash_string(frame->place.symbol) | BIT(63);
}

static inline enum frame_role role_of(struct charger *charger, u32 id)
{
	if (unlikely(!charger->roles[id]))
		charger->roles[id] = frame__role(profile__frame(charger->profile, id));
	return charger->roles[id];
}

static inline bool can_be_charged(enum frame_role role)
{
	return role == ROLE_PROG || role == ROLE_TRAMPOLINE || role == ROLE_INTERPRETER;
}

/* The site for frame @id, which is made on first use. NULL when out of memory. */
static struct code_site *site_of(struct charger *charger, u32 id)
{
	const struct frame *frame = profile__frame(charger->profile, id);
	struct code_site site = { frame };
	u64 key;

	if (charger->site_of_frame[id])
		return charger->site_of_frame[id];

	key = charge__key(frame, role_of(charger, id));
	site.prog = hash_index__find_u64(&charger->progs, key);
	if (!site.prog) {
		site.prog = arena__alloc(&charger->arena, sizeof(*site.prog));
		if (!site.prog || hash_index__add_u64(&charger->progs, key, site.prog))
			return NULL;
	}
	return charger->site_of_frame[id] = arena__copy(&charger->arena, &site, sizeof(site));
}

static const struct callsite *call_at(struct charger *charger, struct code_site *site)
{
	if (!site->has_call && callsites__find(&charger->sites, site->frame, &site->call))
		return NULL;
	site->has_call = true;
	return &site->call;
}

const struct callsite *charger__callsite(struct charger *charger, const struct charged_frame *at)
{
	struct code_site *site = at->site;

	if (at->callee)
		return call_at(charger, site);
	if (!site->has_inlined &&
	    callsites__find_inlined(&charger->sites, site->frame, &site->inlined))
		return NULL;
	site->has_inlined = true;
	return &site->inlined;
}

/*
 * The CPU was in @sampled, returned to the program, and ran on to @site before the call chain was
 * taken. Moves @site back to the return address of that call, or clears its frame if there is none.
 */
static int undo_skid(struct charger *charger, struct code_site *site, const struct frame *sampled)
{
	struct frame moved = *site->frame;
	const struct func_code *code;
	const struct insn *call;
	u64 distance;

	/* Without its code, all we know is that the program was running. */
	if (!moved.place.prog)
		return 0;
	if (callsites__code(&charger->sites, moved.place.prog, moved.place.func, &code))
		return -ENOMEM;
	if (!code->native.is_decoded || !code->native.insns.nr)
		return 0;

	call = skid__find_call(code, moved.place.offset, sampled);

	/*
	 * If the chain's first entry is here, there certainly was a skid. The sampled function may
	 * be one that a helper had called, so accept a call to anything.
	 */
	if (!call && moved.kind == FRAME_EXACT)
		call = skid__find_call(code, moved.place.offset, NULL);
	if (!call) {
		site->frame = NULL;
		return 0;
	}

	distance = call->offset + call->size - moved.place.offset;
	moved.kind = FRAME_RETURN;
	moved.ip += distance;
	moved.at.addr += distance;
	moved.place.addr += distance;
	moved.place.offset += distance;
	site->frame = arena__copy(&charger->arena, &moved, sizeof(moved));
	return site->frame ? 0 : -ENOMEM;
}

/* undo_skid() for @stack's second frame, cached by the first two frames. NULL when out of memory. */
static struct code_site *site_before_skid(struct charger *charger, const struct stack *stack)
{
	u64 key = (u64)stack->frames[0] << 32 | stack->frames[1];
	struct code_site *site = hash_index__find_u64(&charger->skids, key);
	const struct code_site *end;

	if (site)
		return site;
	end = site_of(charger, stack->frames[1]);
	site = end ? arena__alloc(&charger->arena, sizeof(*site)) : NULL;
	if (!site)
		return NULL;

	*site = (struct code_site){ end->frame, end->prog };
	if (undo_skid(charger, site, profile__frame(charger->profile, stack->frames[0])) ||
	    hash_index__add_u64(&charger->skids, key, site))
		return NULL;
	return site;
}

/*
 * @stack's second frame is in a program. Returns 1 if the sampled function may have returned to it
 * before the call chain was taken, 0 if not, or -ENOMEM.
 */
static int may_have_returned(struct charger *charger, const struct stack *stack)
{
	struct code_site *site = site_of(charger, stack->frames[1]), *sampled;
	const struct callsite *call;

	if (!site)
		return -ENOMEM;

	/*
	 * Some kernels put the sampled address at the head of a chain that was taken later. That
	 * shows when the next entry is not the return address of a call.
	 */
	if (!stack->key.chain_start) {
		if (role_of(charger, stack->frames[0]) != ROLE_OTHER)
			return false;
		call = call_at(charger, site);
		return call ? call->kind == CALLSITE_INTERRUPT : -ENOMEM;
	}

	/* Going from one program to another is a tail call, or the hook's next program: no return. */
	if (role_of(charger, stack->frames[0]) != ROLE_PROG)
		return true;
	sampled = site_of(charger, stack->frames[0]);
	return sampled ? sampled->prog == site->prog : -ENOMEM;
}

/*
 * Finds the frame that had called the sampled function, and returns its index or -ENOMEM. That is
 * 1 unless there was a skid. If the sampled function had already returned to that frame, this also
 * sets @replacement to the site of the call, which the walk uses instead of the recorded frame.
 */
static int find_first_caller(struct charger *charger, const struct stack *stack,
			     struct code_site **replacement)
{
	const struct frame *sampled = profile__frame(charger->profile, stack->frames[0]);
	bool has_skid = stack->key.chain_start;
	struct code_site *site;
	int result;

	if (stack->key.depth < 2)
		return 1;

	/* The sample is in user code, so any program in the chain started only during the skid. */
	if (has_skid && sampled->cpumode != PERF_RECORD_MISC_KERNEL)
		return stack->key.depth;

	result = has_skid ? (int)skid__skip_calls(charger->profile, stack) : 0;
	if (result || role_of(charger, stack->frames[1]) != ROLE_PROG)
		return result ?: 1;

	result = may_have_returned(charger, stack);
	site = result > 0 ? site_before_skid(charger, stack) : NULL;
	if (result && !site)
		return -ENOMEM;

	/* If no call in this program leads to the sample, it started during the skid: skip it. */
	if (!site || !site->frame)
		return has_skid ? 2 : 1;
	*replacement = site;
	return 1;
}

/* Adds the frame at @index to its program's charge, and starts that charge if this is the first. */
static void add_to_charge(struct charger *charger, const struct walk *walk, struct code_site *site,
			  u32 index, enum frame_role role)
{
	struct charged_frame *at = &charger->frames.items[charger->frames.nr];
	struct prog_state *prog = site->prog;
	struct charge *charge;

	*at = (struct charged_frame){ site->frame, walk->callee, .index = index, .site = site };
	if (prog->last_walk != charger->nr_walks) {
		*prog = (struct prog_state){ charger->nr_walks, charger->charges.nr++ };
		charger->charges.items[prog->charge] = (struct charge){ at, at, role,
									walk->is_interrupted };
		charger->frames.nr++;
		return;
	}

	/* If a program interrupted an earlier run of itself, only the later run pays. */
	charge = &charger->charges.items[prog->charge];
	if (charge->is_interrupted != walk->is_interrupted)
		return;
	charger->frames.items[charge->outermost - charger->frames.items].outer = at;
	charge->outermost = at;
	charger->frames.nr++;
}

/* A trampoline also calls programs and the function that it traces, which are not its cost. */
static bool is_trampolines_own(const struct charger *charger, const struct walk *walk, u32 index)
{
	if (walk->callee && walk->callee_role != ROLE_TRAMPOLINE_HELPER)
		return false;
	for (u32 i = 0; i < index; i++) {
		if (frame__is_sched_clock(profile__frame(charger->profile, walk->stack->frames[i])))
			return false;
	}
	return true;
}

/* Visits a frame that can be charged. If @site is not NULL, it replaces the recorded frame. */
static int visit_code(struct charger *charger, struct walk *walk, u32 index, struct code_site *site,
		      enum frame_role role)
{
	if (role == ROLE_TRAMPOLINE && !is_trampolines_own(charger, walk, index))
		return 0;

	site = site ?: site_of(charger, walk->stack->frames[index]);
	if (!site)
		return -ENOMEM;

	/*
	 * We may not know this kernel's interrupt entries by name. But if the program was not at a
	 * call instruction, then whatever ran on top of it had interrupted it.
	 */
	if (role == ROLE_PROG && walk->callee_role == ROLE_OTHER && !walk->is_in_fault &&
	    !walk->is_interrupted) {
		const struct callsite *call = call_at(charger, site);

		if (!call)
			return -ENOMEM;
		walk->is_interrupted = call->kind == CALLSITE_INTERRUPT;
	}

	add_to_charge(charger, walk, site, index, role);
	return 0;
}

static int visit(struct charger *charger, struct walk *walk, u32 index, struct code_site *site)
{
	u32 id = walk->stack->frames[index];
	enum frame_role role = role_of(charger, id);

	if (can_be_charged(role) && visit_code(charger, walk, index, site, role))
		return -ENOMEM;

	walk->callee = profile__frame(charger->profile, id);
	walk->callee_role = role;
	walk->is_interrupted |= role == ROLE_INTERRUPT;
	walk->is_in_fault = role == ROLE_FAULT || (walk->is_in_fault && role != ROLE_PROG);
	return 0;
}

/* Fills in the charger's frames and charges. Returns the index of the first caller, or -ENOMEM. */
static int walk_stack(struct charger *charger, const struct stack *stack)
{
	struct code_site *replacement = NULL;
	struct walk walk = { stack };
	u32 end = stack->key.depth;
	int first, err;

	/* Most stacks have no BPF in them, and the others have it only near their inner end. */
	while (end && !can_be_charged(role_of(charger, stack->frames[end - 1])))
		end--;
	if (!end)
		return 1;

	/* Charges point at frames, so the arrays must not move during the walk. */
	if (array__reserve(&charger->frames, end) || array__reserve(&charger->charges, end))
		return -ENOMEM;
	first = find_first_caller(charger, stack, &replacement);
	if (first < 0)
		return first;

	err = visit(charger, &walk, 0, NULL);
	for (u32 i = first; !err && i < end; i++)
		err = visit(charger, &walk, i, take_pointer(replacement));
	return err ?: first;
}

struct charge_iter charger__walk(struct charger *charger, const struct stack *stack)
{
	int first;

	charger->nr_walks++;
	charger->frames.nr = charger->charges.nr = 0;
	first = walk_stack(charger, stack);
	if (first < 0) {
		charger->err = first;
		charger->charges.nr = 0;
	}
	return (struct charge_iter){ charger, .first_caller = max(first, 1) };
}

const struct charged_frame *charger__innermost(struct charger *charger, const struct stack *stack)
{
	struct charge charge;

	charger__for_each(&charge, charger, stack) {
		if (charge__is_prog_cost(&charge))
			return charge.frames;
	}
	return NULL;
}
