// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shares the samples in hooks out among programs. It runs after billing-evidence.c has gone through the
 * stacks, and hook-sites.c has matched their hooks with programs.
 */
#include <math.h>

#include "analysis/bpf/biller.h"

/* With so many samples of a hook's programs in one process, those that have none did not run there. */
#define MIN_TELLING_SAMPLES 8

/* Moves @samples of @stack into a new one, and returns that. NULL when out of memory. */
static struct stack *split(struct biller *biller, struct stack *stack, u64 samples)
{
	struct profile *profile = biller->profile;
	struct stack *part;

	if (samples == stack->cost.samples)
		return stack;
	part = arena__copy(&profile->arena, stack, sizeof(*stack) + stack->key.depth * sizeof(u32));
	if (!part || array__push(&profile->stacks, part) || array__push(&biller->stacks, part))
		return NULL;
	part->origin = arena__copy(&profile->arena, stack->origin, sizeof(*stack->origin));

	part->cost = (struct cost){ samples, stack->cost.period / stack->cost.samples * samples };
	stack->cost.samples -= samples;
	stack->cost.period -= part->cost.period;
	return part->origin ? part : NULL;
}

static int give(struct biller *biller, struct stack *stack, struct hook_owner *owner,
		struct bill bill)
{
	struct usage *usage = biller__usage(biller, stack, owner);

	if (!usage)
		return -ENOMEM;
	count_context(&owner->contexts, stack);
	count_context(&usage->contexts, stack);
	bill.prog = &owner->billed;
	return biller__set_bill(biller, stack, bill);
}

/* Whether to leave out the programs that have no samples in @stack's process. */
static bool process_tells(const struct biller *biller, const struct stack *stack,
			  const claim_list *claims)
{
	u64 samples = 0;

	array__for_each(claim, claims) {
		const struct usage *usage = biller__find_usage(biller, stack, claim->owner);

		samples += usage ? usage->samples : 0;
	}
	return samples >= MIN_TELLING_SAMPLES;
}

static double weight_in(const struct biller *biller, const struct stack *stack,
			const struct claim *claim, bool goes_by_process)
{
	const struct usage *usage = goes_by_process ?
					    biller__find_usage(biller, stack, claim->owner) :
					    NULL;

	return !goes_by_process || (usage && usage->samples) ? claim->weight : 0;
}

/* Deals out whole samples. Each claim remembers what rounding owes it, so the sums come out right. */
static int share_out(struct biller *biller, struct stack *stack, claim_list *claims,
		     struct bill bill)
{
	bool goes_by_process = bill.is_estimate && bill.kind != HOOK_UPROBE_STEP &&
			       process_tells(biller, stack, claims);
	double whole = 0, samples = (double)stack->cost.samples;
	struct stack *part = NULL;

	array__for_each(claim, claims)
		whole += weight_in(biller, stack, claim, goes_by_process);
	if (!(whole > 0))
		return 0;
	array__for_each(claim, claims)
		claim->owed += samples * weight_in(biller, stack, claim, goes_by_process) / whole;

	while (part != stack) {
		struct claim *neediest = NULL;
		u64 nr;

		array__for_each(claim, claims) {
			if ((!neediest || claim->owed > neediest->owed) &&
			    weight_in(biller, stack, claim, goes_by_process) > 0)
				neediest = claim;
		}
		if (!neediest)
			return 0;
		nr = min((u64)max(floor(neediest->owed), 1), stack->cost.samples);
		neediest->owed -= (double)nr;
		part = split(biller, stack, nr);
		if (!part || (neediest->owner && give(biller, part, neediest->owner, bill)))
			return -ENOMEM;
	}
	return 0;
}

/* Each hit of a uprobe that is not emulated leads to a single step, in the same process. */
static int note_hit(struct biller *biller, const struct stack *stack, const struct hook_site *site)
{
	struct billed_process *process = biller__process(biller, stack);
	double weight = (double)stack->cost.samples / (double)max(site->claims.nr, 1);

	if (!process)
		return -ENOMEM;
	for (size_t i = 0; i < max(site->claims.nr, 1); i++) {
		struct hook_owner *owner = site->claims.nr ? site->claims.items[i].owner : NULL;
		struct usage *usage = biller__usage(biller, stack, owner);
		struct claim *claim = process->steps.items;

		if (!usage || array__reserve(&process->steps, 1))
			return -ENOMEM;
		usage->has_stepped |= site->has_step;
		for (claim = process->steps.items; claim < process->steps.items + process->steps.nr;
		     claim++) {
			if (claim->owner == owner)
				break;
		}
		if (claim == process->steps.items + process->steps.nr)
			process->steps.items[process->steps.nr++] = (struct claim){ owner };
		claim->weight += weight;
	}
	return 0;
}

/* Takes out the uprobes that need no step. Where the instruction is unknown, samples of steps tell. */
static void drop_emulated(const struct biller *biller, const struct stack *stack, claim_list *steps)
{
	bool has_proof = false;
	size_t kept = 0;

	array__for_each(claim, steps)
		has_proof |= biller__find_usage(biller, stack, claim->owner)->has_stepped;
	array__for_each(claim, steps) {
		const struct hook_owner *owner = claim->owner;
		bool is_unknown = !owner || owner->is_vague;

		if (is_unknown ?
			    !has_proof || biller__find_usage(biller, stack, owner)->has_stepped :
			    !owner->is_emulated)
			steps->items[kept++] = *claim;
	}

	/* A return probe uses the same page as the steps do. */
	steps->nr = kept ?: steps->nr;
}

/* What a stack that has no frames of a hook may be in. Its kind stays HOOK_NONE if nothing. */
static struct hook_frames guess_frames(const struct biller *biller, const struct stack *stack)
{
	const struct hook_frames *returned = hash_index__find_u64(&biller->returns,
								  leaf_of(biller, stack)->ip);
	const struct dso *user = stack->origin->user.dso;

	if (returned)
		return *returned;
	if (user && starts_with(user->path, "[uprobes") &&
	    hook_reader__is_plain(&biller->reader, stack))
		return (struct hook_frames){ HOOK_UPROBE_STEP, .end = 1 };

	/* An interrupt that came during a uprobe's trap is taken at the user's next instruction. */
	if (leaf_of(biller, stack)->cpumode == PERF_RECORD_MISC_USER && stack->origin->user.addr)
		return (struct hook_frames){ HOOK_UPROBE, .end = 1 };
	return (struct hook_frames){};
}

static int bill_lone_filter_frame(struct biller *biller, struct stack *stack)
{
	const struct billed_process *process = hash_index__find_u64(&biller->process_index,
								    process_hash(stack));
	const struct frame *leaf = leaf_of(biller, stack);

	if (!process || leaf->place.symbol || !ends_at(biller, stack, 0) ||
	    !span__has(process->filter_code, leaf->ip))
		return 0;
	return biller__set_bill(biller, stack,
				(struct bill){ process->filter, HOOK_SECCOMP, 1, true });
}

static int bill_slow_path(struct biller *biller, struct stack *stack, struct hook_frames frames)
{
	struct billed_process *process = biller__process(biller, stack);
	const char *leaf = leaf_of(biller, stack)->place.symbol ?: "";
	struct bill bill = { NULL, HOOK_SLOW_SYSCALL, frames.end };
	struct hook_site *site;

	if (!process)
		return -ENOMEM;

	/* With a filter or another tracer, the process would enter this path without a tracepoint. */
	if (frames.kind == HOOK_SLOW_SYSCALL && process->has_other_tracer)
		return 0;
	if (process->filter && starts_with(leaf, "syscall_trace_enter"))
		return biller__set_bill(biller, stack,
					(struct bill){ process->filter, HOOK_SECCOMP, frames.end });

	site = biller->slow_path;
	return share_out(biller, stack, &site->claims, bill);
}

/* The hook that @stack is in, if it is one that BPF could be billed for. */
static struct hook_frames frames_to_bill(const struct biller *biller, const struct stack *stack)
{
	struct hook_frames frames;

	if (stack->origin->bill || frame__is_in_prog(leaf_of(biller, stack)))
		return (struct hook_frames){};
	frames = hook_reader__read(&biller->reader, stack, 0);
	if (frames.is_foreign)
		return (struct hook_frames){};
	return frames.kind ? frames : guess_frames(biller, stack);
}

static bool is_on_slow_path(const struct biller *biller, const struct stack *stack,
			    const struct hook_frames *frames)
{
	const struct billed_process *process = hash_index__find_u64(&biller->process_index,
								    process_hash(stack));

	return frames->kind == HOOK_SLOW_SYSCALL ||
	       (is_at_syscall_check(frames) && !(process && process->has_traced_calls));
}

/* All but single steps, which are shared by the hits that this pass counts. */
static int bill_hook(struct biller *biller, struct stack *stack)
{
	struct hook_frames frames = frames_to_bill(biller, stack);
	struct bill bill = { NULL, frames.kind, frames.end };
	struct hook_site *site;

	if (!frames.kind)
		return stack->origin->bill ? 0 : bill_lone_filter_frame(biller, stack);
	if (is_on_slow_path(biller, stack, &frames))
		return bill_slow_path(biller, stack, frames);

	biller__site(biller, &frames, stack, false, &site);
	if (!site || site->frames.kind == HOOK_UPROBE_STEP)
		return 0;

	bill.is_estimate = site->is_estimate;
	if (frames.kind == HOOK_UPROBE)
		bill.kind = site->frames.kind;
	if (site->frames.kind == HOOK_UPROBE && !site->frames.is_entry_only &&
	    note_hit(biller, stack, site))
		return -ENOMEM;
	return share_out(biller, stack, &site->claims, bill);
}

static int bill_step(struct biller *biller, struct stack *stack)
{
	struct hook_frames frames = frames_to_bill(biller, stack);
	struct bill bill = { NULL, HOOK_UPROBE_STEP, frames.end };
	struct billed_process *process;
	struct hook_site *site;

	if (!hook_kind__is_uprobe(frames.kind))
		return 0;
	biller__site(biller, &frames, stack, false, &site);
	if ((site ? site->frames.kind : frames.kind) != HOOK_UPROBE_STEP)
		return 0;

	process = biller__process(biller, stack);
	if (!process)
		return -ENOMEM;
	if (process->steps.nr) {
		drop_emulated(biller, stack, &process->steps);
		bill.is_estimate = process->steps.nr > 1;
		return share_out(biller, stack, &process->steps, bill);
	}

	/* No hit was sampled in this process. Unless a frame shows a uprobe, it is a debugger's step. */
	if (!site || site->frames.is_entry_only)
		return 0;
	bill.is_estimate = site->is_estimate;
	return share_out(biller, stack, &site->claims, bill);
}

/* A chain that ends in a program does not show a softirq. The program's other samples tell how likely it is. */
static int guess_context(struct biller *biller, struct stack *stack)
{
	const struct charged_frame *at = charger__innermost(&biller->charger, stack);
	const struct context_count *count;
	struct hook_owner *owner;
	struct usage *usage;
	struct stack *part;
	u64 nr;

	while (at && at->outer)
		at = at->outer;
	if (!at || !ends_at(biller, stack, at->index))
		return biller->charger.err;

	owner = biller__owner_of(biller, at->frame);
	usage = owner ? biller__usage(biller, stack, owner) : NULL;
	if (!usage)
		return -ENOMEM;
	count = usage->contexts.all ? &usage->contexts : &owner->contexts;
	usage->owed += (double)stack->cost.samples *
		       (count->all ? (double)count->in_softirq / (double)count->all :
				     owner->runs_in_softirq);
	nr = min((u64)max(round(usage->owed), 0), stack->cost.samples);
	if (!nr)
		return 0;

	usage->owed -= (double)nr;
	part = split(biller, stack, nr);
	if (part)
		part->origin->irq_context = IN_SOFTIRQ;
	return part ? 0 : -ENOMEM;
}

/* Lists the stacks that the later passes have to look at, which on most machines are few. */
static int choose_stacks(struct biller *biller)
{
	const struct profile *profile = biller->profile;
	bool *is_return __autofree = calloc(profile__nr_frames(profile) + 1, sizeof(bool));

	if (!is_return)
		return -ENOMEM;
	for (size_t id = 0; biller->returns.nr && id < profile__nr_frames(profile); id++)
		is_return[id] = hash_index__find_u64(&biller->returns,
						     profile__frame(profile, id)->ip);

	/* guess_frames() can find a hook by the sampled address, or by the user's. */
	array__for_each(stack, &profile->stacks) {
		if (((*stack)->origin->may_have_bpf || biller->has_uprobes ||
		     is_return[(*stack)->frames[0]]) &&
		    array__push(&biller->stacks, *stack))
			return -ENOMEM;
	}
	return 0;
}

/* It leaves out the stacks that @fn splits off. */
static int visit_stacks(struct biller *biller, const stack_list *stacks,
			int (*fn)(struct biller *, struct stack *))
{
	size_t nr = stacks->nr;
	int err = 0;

	for (size_t i = 0; !err && i < nr; i++)
		err = fn(biller, stacks->items[i]);
	return err;
}

static void biller__deinit(struct biller *biller)
{
	array__for_each(site, &biller->sites) {
		array__deinit(&(*site)->seen);
		array__deinit(&(*site)->claims);
	}
	array__for_each(process, &biller->processes)
		array__deinit(&(*process)->steps);
	array__deinit(&biller->stacks);
	array__deinit(&biller->owners);
	array__deinit(&biller->sites);
	array__deinit(&biller->processes);
	hash_index__deinit(&biller->owner_index);
	hash_index__deinit(&biller->site_index);
	hash_index__deinit(&biller->process_index);
	hash_index__deinit(&biller->usage_index);
	hash_index__deinit(&biller->filter_index);
	hash_index__deinit(&biller->returns);
	arena__deinit(&biller->arena);
	hook_reader__deinit(&biller->reader);
	charger__deinit(&biller->charger);
}

static int bill_profile(struct profile *profile)
{
	struct biller biller __cleanup(biller__deinit) = { profile };
	const struct hook_frames slow_path = { HOOK_SLOW_SYSCALL };
	int err = charger__init(&biller.charger, profile);

	err = err ?: hook_reader__init(&biller.reader, profile);
	err = err ?: biller__add_known_owners(&biller);
	err = err ?: biller__site(&biller, &slow_path, NULL, true, &biller.slow_path);
	err = err ?: visit_stacks(&biller, &profile->stacks, biller__outline);
	err = err ?: choose_stacks(&biller);
	err = err ?: visit_stacks(&biller, &biller.stacks, biller__note_progs);
	if (err)
		return err;

	biller__weigh_owners(&biller);
	err = biller__match_sites(&biller);
	err = err ?: visit_stacks(&biller, &biller.stacks, bill_hook);
	err = err ?: visit_stacks(&biller, &biller.stacks, bill_step);
	return err ?: visit_stacks(&biller, &biller.stacks, guess_context);
}

void profile_opts__bill(struct profile_opts *opts)
{
	opts->details |= BY_CHAIN | BY_ORIGIN;
	opts->before_filters = bill_profile;
}

void bill__print_frame(const struct bill *bill, struct buf *out)
{
	if (bill->prog->type)
		buf__puts(out, bill->kind == HOOK_SECCOMP ? "[seccomp filter]" : "[socket filter]");
	else
		buf__printf(out, "[hook of %s]",
			    *bill->prog->name ? bill->prog->name : "(no name)");
}
