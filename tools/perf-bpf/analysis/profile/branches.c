// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/branches.h"

/* More than any hardware saves. */
#define MAX_HISTORY 256

struct branch_tally {
	struct profile *profile;
	const struct profile_opts *opts;
	unsigned int details;
	struct resolver *resolver;
	struct hash_index stacks; /* by fingerprint, as in tally.c */
};

struct branch {
	struct stack_key key;
	u64 sample_hash; /* of all that the branches of one sample share */
	u64 when;
	struct address addresses[NR_BRANCH_FRAMES];
	struct branch_flags flags;
};

static struct stack *add_stack(struct branch_tally *tally, const struct branch *branch,
			       u64 fingerprint)
{
	struct profile *profile = tally->profile;
	struct stack *stack = arena__alloc(&profile->arena,
					   sizeof(*stack) + NR_BRANCH_FRAMES * sizeof(u32));

	if (!stack)
		return NULL;
	stack->first = branch->when;
	stack->key = branch->key;
	stack->extra = arena__copy(&profile->arena, &branch->flags, sizeof(branch->flags));
	for (size_t i = 0; i < NR_BRANCH_FRAMES; i++) {
		if (frame_table__intern(&profile->recording.frames, &branch->addresses[i],
					&stack->frames[i]))
			return NULL;
	}
	if (!stack->extra || array__push(&profile->stacks, stack) ||
	    hash_index__add(&tally->stacks, fingerprint, stack))
		return NULL;
	return stack;
}

static int count_branch(struct branch_tally *tally, const struct branch *branch)
{
	u64 fingerprint = hash_bytes(branch->sample_hash, &branch->flags, sizeof(branch->flags));
	struct stack *stack;

	for (size_t i = 0; i < NR_BRANCH_FRAMES; i++)
		fingerprint = hash_mix(fingerprint, address__hash(&branch->addresses[i]));
	stack = hash_index__first(&tally->stacks, fingerprint);
	stack = stack ?: add_stack(tally, branch, fingerprint);
	if (!stack)
		return -ENOMEM;
	cost__add(&stack->cost, (struct cost){ 1, 1 });
	return 0;
}

/* An address that nothing maps could be of either side, so it is marked as neither. */
static struct address resolve_end(struct resolver *resolver, u64 ip)
{
	struct address end = resolver__code(resolver, ip);

	if (!end.at.dso)
		end.cpumode = PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	return end;
}

struct jump {
	u64 source, target;
};

/* How many of the last of @jumps are a repeat of those just before them. */
static u32 repeated_tail(const struct jump *jumps, u32 nr)
{
	for (u32 len = 1; 2 * len <= nr; len++) {
		const struct jump *tail = jumps + nr - len;

		if (!memcmp(tail - len, tail, len * sizeof(*jumps)))
			return len;
	}
	return 0;
}

int resolver__history(struct resolver *resolver, const struct sample *sample, u32 most,
		      address_list *chain)
{
	const struct words *words = &sample->extras.branches;
	struct jump jumps[MAX_HISTORY];
	u32 nr = 0;

	if (!event__has(sample->event, PERF_SAMPLE_BRANCH_STACK))
		return 0;
	most = min(min(most ?: MAX_HISTORY, MAX_HISTORY), words->nr / WORDS_PER_BRANCH);
	for (size_t i = 0; i < most; i++) {
		jumps[nr++] = (struct jump){ words__at(*words, i * WORDS_PER_BRANCH),
					     words__at(*words, i * WORDS_PER_BRANCH + 1) };
		nr -= repeated_tail(jumps, nr);
	}

	if (array__reserve(chain, 2 * nr))
		return -ENOMEM;
	for (u32 i = 0; i < nr; i++) {
		chain->items[chain->nr++] = resolve_end(resolver, jumps[i].target);
		chain->items[chain->nr++] = resolve_end(resolver, jumps[i].source);
	}
	return 0;
}

static int count_sample(struct branch_tally *tally, const struct record_ref *ref,
			const struct sample *sample)
{
	bool is_big_endian = perf_env__is_big_endian(profile__env(tally->profile));
	struct task task = resolver__begin(tally->resolver, sample, ref->when);
	struct words words = sample->extras.branches;
	struct branch branch = {
		.key = { task.comm, sample->pid, sample->tid,
			 tally->details & BY_CPU ? sample->cpu : NO_CPU, ref->member,
			 NR_BRANCH_FRAMES, .chain_start = 1 },
		.when = ref->when,
	};
	struct address *addresses = branch.addresses;
	int err = 0;

	branch.sample_hash = hash_bytes(profile_opts__quantum_of(tally->opts, ref->when),
					&branch.key, sizeof(branch.key));
	for (u32 i = 0; !err && i < words.nr; i += WORDS_PER_BRANCH) {
		addresses[BRANCH_SOURCE] = resolve_end(tally->resolver, words__at(words, i));
		addresses[BRANCH_TARGET] = resolve_end(tally->resolver, words__at(words, i + 1));
		branch.flags = branch_flags__of(words__at(words, i + 2), is_big_endian);
		err = count_branch(tally, &branch);
	}
	return err;
}

static int count_slice(void *ctx, struct slice slice)
{
	struct branch_tally *tally = ctx;
	int err = 0;

	for (size_t i = 0; !err && i < slice.nr; i++) {
		struct sample sample;

		slice__prefetch(slice, i);
		if (session__sample(&tally->profile->recording.session, &slice.refs[i], &sample) &&
		    event__has(sample.event, PERF_SAMPLE_BRANCH_STACK) &&
		    filter__has_sample(&tally->opts->filter, &sample))
			err = count_sample(tally, &slice.refs[i], &sample);
	}
	return err;
}

int profile__tally_branches(struct profile *profile, const struct profile_opts *opts,
			    unsigned int details)
{
	struct branch_tally tally = { profile, opts, details, resolver__new(&profile->recording) };
	const struct visitor visitor = {
		.reading = opts->reading,
		.ctx = &tally,
		.commit = count_slice,
		.shows_progress = !opts->is_quiet,
	};
	int err = tally.resolver ? session__run(&profile->recording.session, &visitor) : -ENOMEM;

	resolver__delete(tally.resolver);
	hash_index__deinit(&tally.stacks);
	return err;
}
