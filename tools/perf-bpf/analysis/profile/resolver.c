// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/resolver.h"

#include "symbol/unwind.h"

#define CACHE_BITS 9
#define GRANULE_BITS 16
#define USUAL_USER_END BIT(48)
#define JIT_CACHE_BITS 14
#define TASK_CACHE_BITS 8

/*
 * A cached look-up: this range of addresses was in this object, in one address space and for this
 * span of time.
 */
struct region {
	const struct address_space *space;
	struct span extent, valid;
	const struct dso *dso;
	u64 bias; /* from an address to its place in @dso */
	u32 dso_rank;
	u32 version;
	const struct mapping *jit_mapping; /* if it is JIT code, whose functions come and go */
};

/* Likewise for one address of JIT code. */
struct jit_address {
	const struct address_space *space;
	const struct mapping *mapping;
	u64 ip;
	struct span valid;
	const struct dso *dso;
	u32 version;
};

/* And for a thread. Each CPU's usually has many samples in a row. */
struct known_task {
	struct task task;
	u32 pid, tid;
	struct span valid;
	u64 version;
};

struct resolver {
	struct recording *recording;
	struct unwinder *unwinder;

	const struct sample *sample;
	u64 when;
	const struct address_space *user_space;

	struct known_task tasks[BIT(TASK_CACHE_BITS)];
	struct region cache[BIT(CACHE_BITS)];
	u64 unwound[MAX_CHAIN];
	struct jit_address jit_cache[BIT(JIT_CACHE_BITS)];
};

struct resolver *resolver__new(struct recording *recording)
{
	struct resolver *resolver = calloc(1, sizeof(*resolver));

	if (resolver)
		resolver->recording = recording;
	return resolver;
}

void resolver__delete(struct resolver *resolver)
{
	if (resolver && resolver->unwinder)
		unwinder__delete(resolver->unwinder);
	free(resolver);
}

struct task resolver__begin(struct resolver *resolver, const struct sample *sample, u64 when)
{
	const struct timeline *timeline = &resolver->recording->session.timeline;
	struct known_task *last = &resolver->tasks[sample->tid % ARRAY_SIZE(resolver->tasks)];

	if (last->tid != sample->tid || last->pid != sample->pid ||
	    last->version != timeline->threads_version || !span__has(last->valid, when)) {
		last->pid = sample->pid;
		last->tid = sample->tid;
		last->version = timeline->threads_version;
		last->valid = ALL_TIME;
		last->task = timeline__find_task(timeline, sample->pid, sample->tid, when,
						 &last->valid);
	}

	resolver->sample = sample;
	resolver->when = when;
	resolver->user_space = last->task.space;
	return last->task;
}

void resolver__forget_mappings(struct resolver *resolver)
{
	resolver->user_space = NULL;
}

static void find_region(struct region *region, const struct address_space *space, u64 ip, u64 when)
{
	const struct mapping *mapping;
	struct code_addr at;

	*region = (struct region){ space, { 0, U64_MAX }, ALL_TIME, .version = space->version };
	mapping = address_space__find_around(space, ip, when, &region->valid, &region->extent);
	at = mapping__locate(mapping, ip);
	region->jit_mapping = at.dso && at.dso->pid ? mapping : NULL;
	region->dso = at.dso;
	region->bias = at.addr - ip;
	region->dso_rank = at.dso ? at.dso->index + 1 : 0;
}

static const struct dso *find_jit_dso(struct resolver *resolver, const struct region *region,
				      u64 ip)
{
	const struct recording *recording = resolver->recording;
	const struct jit_query query = { &recording->session.timeline, region->space,
					 region->jit_mapping, ip, resolver->when };
	struct jit_address *cached =
		&resolver->jit_cache[hash_mix((uintptr_t)query.space, ip) >> (64 - JIT_CACHE_BITS)];
	u32 version = jit__version(query.timeline);

	if (cached->ip != ip || cached->space != query.space || cached->mapping != query.mapping ||
	    cached->version != version || !span__has(cached->valid, query.time)) {
		*cached = (struct jit_address){ query.space, query.mapping, ip, ALL_TIME,
						.version = version };
		cached->dso = jit__resolve(symbolizer__jit(recording->symbolizer), &query,
					   &cached->valid);
	}
	return cached->dso;
}

/* NULL if we know of no mappings in that mode. */
static __always_inline const struct region *region_at(struct resolver *resolver, u8 cpumode, u64 ip)
{
	const struct address_space *space = NULL;
	struct region *region;
	u64 granule;

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		space = &resolver->recording->session.timeline.kernel;
	else if (cpumode == PERF_RECORD_MISC_USER)
		space = resolver->user_space;
	if (unlikely(!space))
		return NULL;

	/* Without frame pointers, chains are full of large stray numbers. They share one entry. */
	granule = (cpumode == PERF_RECORD_MISC_USER ? min(ip, USUAL_USER_END) : ip) >> GRANULE_BITS;
	region = &resolver->cache[hash_mix((uintptr_t)space, granule) >> (64 - CACHE_BITS)];
	if (unlikely(region->space != space || region->version != space->version ||
		     !span__has(region->extent, ip) || !span__has(region->valid, resolver->when)))
		find_region(region, space, ip, resolver->when);
	return region;
}

/* Always inline: returning the struct from a call stalls the CPU at every frame. */
static __always_inline struct address resolve_in(struct resolver *resolver,
						 const struct region *region, u8 cpumode, u64 ip,
						 enum frame_kind kind)
{
	if (unlikely(!region))
		return (struct address){ { NULL, ip }, ip, 0, kind, cpumode };

	if (unlikely(region->jit_mapping) && !resolver->recording->kernel_only) {
		const struct dso *dso = find_jit_dso(resolver, region, ip);

		/* The copies of a dso share its index, so their ranks count down from the top. */
		return (struct address){ { dso, ip },
					 ip,
					 dso->jit_number ? -dso->jit_number : region->dso_rank,
					 kind,
					 cpumode };
	}
	return (struct address){
		{ region->dso, ip + region->bias }, ip, region->dso_rank, kind, cpumode
	};
}

static __always_inline struct address resolve(struct resolver *resolver, u8 cpumode, u64 ip,
					      enum frame_kind kind)
{
	return resolve_in(resolver, region_at(resolver, cpumode, ip), cpumode, ip, kind);
}

void resolver__put_leaf(struct resolver *resolver, struct address *leaf)
{
	*leaf = resolve(resolver, sample__cpumode(resolver->sample), resolver->sample->ip,
			FRAME_EXACT);
}

/* Unlike code, data may be in user memory even when the sample is in the kernel. */
struct address resolver__data(struct resolver *resolver)
{
	u64 addr = resolver->sample->addr;
	struct address data = resolve(resolver, sample__cpumode(resolver->sample), addr,
				      FRAME_DATA);

	if (data.at.dso)
		return data;
	return resolve(resolver, (s64)addr < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		       addr, FRAME_DATA);
}

struct address resolver__code(struct resolver *resolver, u64 ip)
{
	struct address code = resolve(resolver, PERF_RECORD_MISC_USER, ip, FRAME_EXACT);

	return code.at.dso ? code : resolve(resolver, PERF_RECORD_MISC_KERNEL, ip, FRAME_EXACT);
}

/* The recorder asks for this one register when it takes no user call chain. */
struct address resolver__user_pc(struct resolver *resolver)
{
	const struct sample *sample = resolver->sample;
	bool has_pc =
		event__has(sample->event, PERF_SAMPLE_REGS_USER) && sample->extras.regs.nr == 1 &&
		(sample->event->attr.sample_regs_user & (X86_PC_REGISTER | ARM64_PC_REGISTER));

	if (!has_pc)
		return (struct address){};
	return resolve(resolver, PERF_RECORD_MISC_USER, words__at(sample->extras.regs, 0),
		       FRAME_EXACT);
}

static u8 cpumode_after(u64 marker)
{
	switch (marker) {
	case PERF_CONTEXT_HV:
		return PERF_RECORD_MISC_HYPERVISOR;
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
		return PERF_RECORD_MISC_USER;
	default:
		return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	}
}

/* Returns how many it has put in @chain. */
static u32 add_recorded(struct resolver *resolver, u32 room, struct address *chain)
{
	const struct words words = resolver->sample->chain;
	u8 cpumode = PERF_RECORD_MISC_USER;
	enum frame_kind kind = FRAME_EXACT;
	const struct region *region = NULL;
	u32 depth = 0;

	for (u32 i = 0; i < words.nr && depth < room; i++) {
		u64 ip = words__at(words, i);

		if (likely(ip < PERF_CONTEXT_MAX)) {
			/* Most callers are in the same object as their callee. */
			if (!region || !span__has(region->extent, ip))
				region = region_at(resolver, cpumode, ip);
			chain[depth++] = resolve_in(resolver, region, cpumode, ip, kind);
			kind = FRAME_RETURN;
			continue;
		}

		/*
		 * The deferred user chain never arrived. Drop its marker and cookie, which are not
		 * addresses.
		 */
		if (ip == CONTEXT_USER_DEFERRED && i + 2 == words.nr)
			break;

		/* As in perf, a chain with an unknown context marker is dropped whole. */
		cpumode = cpumode_after(ip);
		if (cpumode == PERF_RECORD_MISC_CPUMODE_UNKNOWN)
			return 0;
		if (cpumode == PERF_RECORD_MISC_USER && resolver->recording->kernel_only)
			room = min(room, depth + 1);
		kind = FRAME_EXACT;
		region = NULL;
	}
	return depth;
}

static int add_unwound(struct resolver *resolver, u32 room, struct address *chain)
{
	int nr;

	if (!resolver->unwinder)
		resolver->unwinder = unwinder__new(resolver->recording->symbolizer);
	if (!resolver->unwinder)
		return -ENOMEM;

	nr = unwinder__walk(resolver->unwinder, resolver->sample, resolver->user_space,
			    resolver->when, resolver->unwound, room);
	for (int i = 0; i < nr; i++)
		chain[i] = resolve(resolver, PERF_RECORD_MISC_USER, resolver->unwound[i],
				   FRAME_UNWOUND);
	return nr;
}

/* With --call-graph lbr, the user's calls are branches: from each call to what it called. */
static u32 add_branches(struct resolver *resolver, u32 room, struct address *chain)
{
	const struct words branches = resolver->sample->extras.branches;
	u32 depth = 0;

	if (room)
		chain[depth++] = resolve(resolver, PERF_RECORD_MISC_USER, words__at(branches, 1),
					 FRAME_EXACT);
	for (u32 i = 0; i < branches.nr && depth < room; i += WORDS_PER_BRANCH)
		chain[depth++] = resolve(resolver, PERF_RECORD_MISC_USER, words__at(branches, i),
					 FRAME_EXACT);
	return depth;
}

static bool has_calls_as_branches(const struct sample *sample)
{
	return event__has(sample->event, PERF_SAMPLE_BRANCH_STACK) &&
	       (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) &&
	       sample->extras.branches.nr;
}

int resolver__chain(struct resolver *resolver, u32 max_depth, address_list *chain)
{
	u32 room = min(max_depth, MAX_CHAIN), depth;
	struct address *first;
	int nr = 0;

	if (array__reserve(chain, 2 * room))
		return -ENOMEM;
	first = chain->items + chain->nr;
	depth = add_recorded(resolver, room, first);

	if (resolver->recording->kernel_only)
		room = min(room, 1);
	if (unlikely(has_calls_as_branches(resolver->sample)) &&
	    !resolver->recording->kernel_only) {
		u32 recorded = depth;

		while (depth && first[depth - 1].cpumode == PERF_RECORD_MISC_USER)
			depth--;
		if (depth < recorded)
			nr = add_branches(resolver, room - depth, first + depth);
	} else if (resolver->user_space && sample__can_unwind(resolver->sample)) {
		nr = add_unwound(resolver, room, first + depth);
	}
	chain->nr += depth + max(nr, 0);
	return min(nr, 0);
}
