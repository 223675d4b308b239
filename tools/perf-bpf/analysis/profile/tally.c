// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/tally.h"

#include "analysis/profile/branches.h"
#include "analysis/profile/resolver.h"

/* A look-up has several steps that miss the cache. Each is prefetched this many samples ahead. */
#define AHEAD 8

#define NAMES_CACHE_BITS 14

/* A sample, ready to be counted. */
struct digest {
	u64 fingerprint;
	u64 period;
	u64 when;
	struct stack_key key;
	u32 first_address; /* then its callers, and then its data with BY_ACCESS */
	u32 extra_offset, extra_size;
	u32 origin; /* an index into digester.origins, with BY_ORIGIN */
	struct stack *stack; /* once it has been looked for */
};

struct digester {
	struct resolver *resolver;
	ARRAY(struct digest) digests;
	address_list addresses;
	struct buf extras;
	ARRAY(struct stack_origin) origins;
	u64 first_time, last_time;
	struct clock_rate clock_rate;
	u64 has_name[BIT(
		NAMES_CACHE_BITS)]; /* an address's hash, with the answer as its last bit */
};

struct tally {
	struct profile *profile;
	const struct profile_opts *opts;
	unsigned int details;
	bool has_samples;
	struct hash_index stacks; /* by fingerprint */
	struct digester *digesters[MAX_WORKERS];
};

/* In place: copying a struct that was just written field by field stalls the CPU. */
static void set_key(struct stack_key *key, unsigned int details, const struct sample *sample,
		    const char *comm)
{
	/* A thread that has no name yet may get one later. */
	bool needs_tid = (details & BY_TID) || ((details & BY_COMM) && !comm);

	key->comm = details & BY_COMM ? comm : NULL;
	key->pid = details & BY_PID ? sample->pid : NO_PID;
	key->tid = needs_tid ? sample->tid : NO_PID;
	key->cpu = details & BY_CPU ? sample->cpu : NO_CPU;
}

/* Field by field, for the same reason. The addresses will stand for its depth. */
static u64 hash_key(u64 seed, const struct stack_key *key)
{
	u64 hash = hash_mix(hash_mix(hash_mix(0, seed), (uintptr_t)key->comm),
			    (u64)key->pid << 32 | key->cpu);

	return hash_mix(hash, (u64)key->tid << 32 | key->event << 1 | key->chain_start);
}

/* Leaves room for one more. */
static int add_chain(const struct profile_opts *opts, struct digester *digester)
{
	u32 max_depth = min(opts->max_depth ?: MAX_CHAIN, MAX_CHAIN);
	address_list *addresses = &digester->addresses;
	size_t first = addresses->nr;

	if (resolver__chain(digester->resolver, opts->keeps_outer_frames ? MAX_CHAIN : max_depth,
			    addresses))
		return -ENOMEM;

	if (opts->keeps_outer_frames && addresses->nr - first > max_depth) {
		memmove(addresses->items + first, addresses->items + addresses->nr - max_depth,
			max_depth * sizeof(*addresses->items));
		addresses->nr = first + max_depth;
	}
	return array__reserve(addresses, 1);
}

static int add_addresses(const struct tally *tally, struct digester *digester,
			 const struct sample *sample, struct digest *digest)
{
	address_list *addresses = &digester->addresses;
	struct address *first;
	size_t depth;

	if (tally->details & BY_CHAIN ? add_chain(tally->opts, digester) :
					array__reserve(addresses, 1))
		return -ENOMEM;

	first = addresses->items + digest->first_address;
	depth = addresses->nr - digest->first_address;
	digest->key.chain_start = !depth || first->ip != sample->ip ||
				  first->cpumode != sample__cpumode(sample);
	digest->key.depth = depth + digest->key.chain_start;
	if (digest->key.chain_start) {
		if (depth)
			memmove(first + 1, first, depth * sizeof(*first));
		resolver__put_leaf(digester->resolver, first);
		addresses->nr++;
	}
	return 0;
}

static int add_access(const struct tally *tally, struct digester *digester,
		      const struct sample *sample, struct digest *digest)
{
	struct memory_access access = { .addr = sample->addr };

	if (sample__has_extras(sample)) {
		access.data_src = sample->extras.data_src;
		access.weight = sample->extras.weight;
		access.phys_addr = sample->extras.phys_addr;
		access.insn_latency = sample->extras.insn_latency;
		access.pipeline_latency = sample->extras.pipeline_latency;
	}
	if (tally->opts->counts_weight)
		digest->period = access.weight ?: 1;

	buf__add(&digester->extras, &access, sizeof(access));
	return array__push(&digester->addresses, resolver__data(digester->resolver));
}

static void add_payload(const struct sample *sample, struct buf *extras)
{
	u32 size = event__has(sample->event, PERF_SAMPLE_RAW) ? sample->extras.raw_size : 0;

	buf__u32(extras, size);
	if (size)
		buf__add(extras, sample->extras.raw, size);
}

/*
 * Each process has a library at another address. That only shows in a frame without a name, so the
 * others need not keep stacks apart.
 */
static bool shows_ip(const struct tally *tally, struct digester *digester,
		     const struct address *address, u64 hash)
{
	u64 *cached = &digester->has_name[hash >> (64 - NAMES_CACHE_BITS)];
	struct place place;

	if ((*cached | 1) != (hash | 1)) {
		/* A failure comes again when the frame is named, and is reported then. */
		int err = symbolizer__name(tally->profile->recording.symbolizer, address->at,
					   &place);

		*cached = (hash & ~1ULL) | (!err && place.symbol);
	}
	return !(*cached & 1);
}

static u64 fingerprint_of(const struct tally *tally, struct digester *digester,
			  const struct digest *digest)
{
	u64 hash = hash_key(profile_opts__quantum_of(tally->opts, digest->when), &digest->key);
	bool is_by_ip = tally->details & BY_IP, is_by_address = tally->details & BY_ADDRESS;

	for (size_t i = digest->first_address; i < digester->addresses.nr; i++) {
		const struct address *address = &digester->addresses.items[i];
		u64 own = address__hash(address);

		if (is_by_address || (is_by_ip && address->at.addr != address->ip &&
				      shows_ip(tally, digester, address, own)))
			own += address->ip;
		hash = hash_mix(hash, own);
	}
	if (digest->extra_size)
		hash = hash_bytes(hash, digester->extras.data + digest->extra_offset,
				  digest->extra_size);
	return hash;
}

static struct address user_pc_of(const struct digester *digester, const struct digest *digest)
{
	const struct address *chain = digester->addresses.items + digest->first_address;

	for (u32 i = 0; i < digest->key.depth; i++) {
		if (chain[i].cpumode == PERF_RECORD_MISC_USER)
			return chain[i];
	}
	return resolver__user_pc(digester->resolver);
}

/* Also mixes it into the fingerprint. */
static int add_origin(const struct tally *tally, struct digester *digester, struct digest *digest,
		      const struct sample *sample, const char *comm)
{
	const struct timeline *timeline = &tally->profile->recording.session.timeline;
	struct address user = user_pc_of(digester, digest);
	struct stack_origin origin = { .process = comm, .user = user.at, .pid = sample->pid };

	if (sample->pid != sample->tid)
		origin.process =
			timeline__task(timeline, sample->pid, sample->pid, digest->when).comm ?:
												comm;
	if (event__has(sample->event, PERF_SAMPLE_CGROUP))
		origin.cgroup = sample->extras.cgroup;

	digest->origin = digester->origins.nr;
	digest->fingerprint = hash_mix(hash_mix(digest->fingerprint, origin.cgroup),
				       address__hash(&user) + (uintptr_t)origin.process);
	return array__push(&digester->origins, origin);
}

static int digest_sample(const struct tally *tally, struct digester *digester,
			 const struct record_ref *ref, const struct sample *sample)
{
	struct task task = resolver__begin(digester->resolver, sample, ref->when);
	struct digest *digest = &digester->digests.items[digester->digests.nr++];
	int err;

	digest->period = sample->period;
	digest->when = ref->when;
	digest->first_address = digester->addresses.nr;
	digest->extra_offset = digester->extras.len;
	set_key(&digest->key, tally->details, sample, task.comm);
	if (unlikely(tally->details & BY_HISTORY) &&
	    resolver__history(digester->resolver, sample, tally->opts->max_depth,
			      &digester->addresses))
		return -ENOMEM;
	err = add_addresses(tally, digester, sample, digest);
	if (!err && (tally->details & BY_ACCESS))
		err = add_access(tally, digester, sample, digest);
	else if (tally->details & BY_PAYLOAD)
		add_payload(sample, &digester->extras);
	if (err || digester->extras.err)
		return -ENOMEM;

	digester->first_time = min(digester->first_time, sample->time);
	digester->last_time = max(digester->last_time, sample->time);
	clock_rate__add(&digester->clock_rate, sample);
	digest->key.event = ref->member;
	digest->extra_size = digester->extras.len - digest->extra_offset;
	digest->fingerprint = fingerprint_of(tally, digester, digest);
	return tally->details & BY_ORIGIN ? add_origin(tally, digester, digest, sample, task.comm) :
					    0;
}

static struct digester *digester_for(struct tally *tally, unsigned int worker)
{
	struct digester *digester = tally->digesters[worker];

	if (!digester) {
		digester = tally->digesters[worker] = calloc(1, sizeof(*digester));
		if (!digester)
			return NULL;
		digester->first_time = U64_MAX;
		digester->resolver = resolver__new(&tally->profile->recording);
	}
	digester->digests.nr = digester->addresses.nr = digester->extras.len = 0;
	digester->origins.nr = 0;
	clock_rate__restart(&digester->clock_rate);
	return digester->resolver ? digester : NULL;
}

static int digest_slice(void *ctx, struct slice slice)
{
	struct tally *tally = ctx;
	struct digester *digester = digester_for(tally, slice.worker);
	int err = digester ? array__reserve(&digester->digests, slice.nr) : -ENOMEM;

	for (size_t i = 0; !err && i < slice.nr; i++) {
		struct sample sample;

		slice__prefetch(slice, i);
		if (session__sample(&tally->profile->recording.session, &slice.refs[i], &sample) &&
		    filter__has_sample(&tally->opts->filter, &sample))
			err = digest_sample(tally, digester, &slice.refs[i], &sample);
	}
	return err;
}

static int add_extra(struct tally *tally, struct stack *stack, const struct digester *digester,
		     const struct digest *digest)
{
	struct memory_access *access = arena__copy(&tally->profile->arena,
						   digester->extras.data + digest->extra_offset,
						   digest->extra_size);
	const struct address *data =
		&digester->addresses.items[digest->first_address + digest->key.depth];

	stack->extra = access;
	if (!access || !(tally->details & BY_ACCESS))
		return access ? 0 : -ENOMEM;
	return frame_table__intern(&tally->profile->recording.frames, data, &access->frame);
}

static struct stack *add_stack(struct tally *tally, const struct digester *digester,
			       const struct digest *digest)
{
	const struct address *addresses = &digester->addresses.items[digest->first_address];
	struct profile *profile = tally->profile;
	struct stack *stack = arena__alloc(&profile->arena,
					   sizeof(*stack) + digest->key.depth * sizeof(u32));

	if (!stack)
		return NULL;
	stack->first = digest->when;
	stack->key = digest->key;
	if (tally->details & BY_ORIGIN) {
		stack->origin = arena__copy(&profile->arena,
					    &digester->origins.items[digest->origin],
					    sizeof(*stack->origin));
		if (!stack->origin)
			return NULL;
	}

	for (u32 i = 0; i < digest->key.depth; i++) {
		if (frame_table__intern(&profile->recording.frames, &addresses[i],
					&stack->frames[i]))
			return NULL;
	}
	if ((digest->extra_size && add_extra(tally, stack, digester, digest)) ||
	    array__push(&profile->stacks, stack) ||
	    hash_index__add(&tally->stacks, digest->fingerprint, stack))
		return NULL;
	return stack;
}

static void look_ahead(struct tally *tally, const struct digester *digester, struct digest *digest)
{
	digest->stack = hash_index__first(&tally->stacks, digest->fingerprint);
	if (digest->stack) {
		prefetch(digest->stack);
		return;
	}
	for (u32 i = 0; i < digest->key.depth; i++)
		frame_table__prefetch(&tally->profile->recording.frames,
				      &digester->addresses.items[digest->first_address + i]);
}

/* Samples with one fingerprint are taken to have one stack. design.rst gives the odds. */
static int count_digest(struct tally *tally, const struct digester *digester,
			const struct digest *digest)
{
	struct stack *stack = digest->stack;

	stack = stack ?: hash_index__first(&tally->stacks, digest->fingerprint);
	stack = stack ?: add_stack(tally, digester, digest);
	if (!stack)
		return -ENOMEM;
	if (tally->opts->notes_times &&
	    time_slices__add(&tally->profile->slices, &tally->profile->arena, stack, digest->when,
			     digest->period))
		return -ENOMEM;
	cost__add(&stack->cost, (struct cost){ 1, digest->period });
	stack->first = min(stack->first, digest->when);
	return 0;
}

static int count_slice(void *ctx, struct slice slice)
{
	struct tally *tally = ctx;
	struct digester *digester = tally->digesters[slice.worker];
	struct digest *digests = digester->digests.items;
	size_t nr = digester->digests.nr;
	int err = 0;

	/*
	 * An index before the start wraps around, and so fails the same test as one past the end.
	 */
	for (size_t i = 0; !err && i < nr + 2 * AHEAD; i++) {
		if (i < nr)
			hash_index__prefetch(&tally->stacks, digests[i].fingerprint);
		if (i - AHEAD < nr)
			look_ahead(tally, digester, &digests[i - AHEAD]);
		if (i - 2 * AHEAD < nr)
			err = count_digest(tally, digester, &digests[i - 2 * AHEAD]);
	}
	return err;
}

static int prepare_batch(void *ctx)
{
	struct tally *tally = ctx;
	const struct session *session = &tally->profile->recording.session;

	/* In a pipe, all events are declared before the first sample. */
	if ((tally->details & BY_LONE_PAYLOAD) && !tally->has_samples) {
		tally->has_samples = session->reader.stats.by_type[PERF_RECORD_SAMPLE];
		if (tally->has_samples && event_list__has_only_tracepoints(&session->env.events))
			tally->details |= BY_PAYLOAD;
	}
	recording__prefetch(&tally->profile->recording);
	return 0;
}

static void digester__delete(struct digester *digester)
{
	resolver__delete(digester->resolver);
	array__deinit(&digester->digests);
	array__deinit(&digester->addresses);
	buf__deinit(&digester->extras);
	array__deinit(&digester->origins);
	free(digester);
}

int profile__tally(struct profile *profile, const struct profile_opts *opts, unsigned int details)
{
	struct tally tally = { profile, opts, details };
	struct visitor visitor = {
		.reading = opts->reading,
		.ctx = &tally,
		.prepare = prepare_batch,
		.visit = digest_slice,
		.commit = count_slice,
		.shows_progress = !opts->is_quiet,
	};
	u64 first_time = U64_MAX;
	int err;

	profile->recording.frames.splits_by_ip = details & BY_IP;
	profile->recording.frames.splits_all = details & BY_ADDRESS;
	err = session__run(&profile->recording.session, &visitor);

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (!tally.digesters[i])
			continue;
		first_time = min(first_time, tally.digesters[i]->first_time);
		profile->last_time = max(profile->last_time, tally.digesters[i]->last_time);
		clock_rate__merge(&profile->clock_rate, &tally.digesters[i]->clock_rate);
		digester__delete(tally.digesters[i]);
	}
	profile->first_time = min(first_time, profile->last_time);
	hash_index__deinit(&tally.stacks);
	return err;
}
