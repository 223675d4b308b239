// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/resolver.h"

#include "symbol/unwind.h"

#define CACHE_BITS 15

/* What an address meant in one version of one address space, for a span of time. */
struct cached_frame {
	u64 ip;
	u64 context;
	struct span valid;
	const struct frame *frame;
	u32 id;
	u32 version;
};

struct resolver {
	struct recording *recording;
	struct unwinder *unwinder;
	bool by_ip;

	const struct sample *sample;
	u64 when;
	const struct address_space *user_space;

	u64 unwound[MAX_CHAIN];
	struct cached_frame cache[BIT(CACHE_BITS)];
};

/* All that is the same for the addresses in one part of a chain. */
struct context {
	const struct address_space *space;
	u64 key;
	u32 version;
	u8 cpumode;
};

struct resolver *resolver__new(struct recording *recording, bool by_ip)
{
	struct resolver *resolver = calloc(1, sizeof(*resolver));

	if (resolver) {
		resolver->recording = recording;
		resolver->by_ip = by_ip;
	}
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
	struct task task = timeline__task(&resolver->recording->session.timeline, sample->pid,
					  sample->tid, when);

	resolver->sample = sample;
	resolver->when = when;
	resolver->user_space = task.space;
	return task;
}

void resolver__forget_mappings(struct resolver *resolver)
{
	resolver->user_space = NULL;
}

static inline struct context context_for(const struct resolver *resolver, u8 cpumode)
{
	struct context context = { .cpumode = cpumode, .key = cpumode << 8 };

	if (cpumode == PERF_RECORD_MISC_KERNEL)
		context.space = &resolver->recording->session.timeline.kernel;
	else if (cpumode == PERF_RECORD_MISC_USER)
		context.space = resolver->user_space;

	if (context.space) {
		context.key |= (u64)context.space->id << 16;
		context.version = context.space->version;
	}
	return context;
}

static bool refill(struct resolver *resolver, struct cached_frame *slot,
		   const struct context *context, u64 ip, enum frame_kind kind)
{
	struct frame key = { .kind = kind, .cpumode = context->cpumode, .ip = ip };
	const struct mapping *mapping = NULL;
	struct span valid = ALL_TIME;
	const struct frame *frame;

	if (context->space)
		mapping = address_space__find(context->space, ip, resolver->when, &valid);
	key.at = mapping__locate(mapping, ip);

	if (resolver->by_ip && key.at.addr != ip) {
		struct place place;

		if (symbolizer__name(resolver->recording->symbolizer, key.at, &place))
			return false;
		key.is_by_ip = !place.symbol;
	}

	frame = frame_table__intern(&resolver->recording->frames, &key);
	if (!frame)
		return false;
	*slot = (struct cached_frame){ ip,    context->key | kind, valid,
				       frame, frame->id,	   context->version };
	return true;
}

static inline const struct cached_frame *look_up(struct resolver *resolver,
						 const struct context *context, u64 ip,
						 enum frame_kind kind)
{
	u64 key = context->key | kind;
	struct cached_frame *slot = &resolver->cache[hash_mix(key << 20, ip) >> (64 - CACHE_BITS)];

	if (likely(slot->ip == ip && slot->context == key && slot->version == context->version &&
		   span__has(slot->valid, resolver->when)))
		return slot;
	return refill(resolver, slot, context, ip, kind) ? slot : NULL;
}

static const struct frame *resolve(struct resolver *resolver, u8 cpumode, u64 ip,
				   enum frame_kind kind)
{
	struct context context = context_for(resolver, cpumode);
	const struct cached_frame *found = look_up(resolver, &context, ip, kind);

	return found ? found->frame : NULL;
}

const struct frame *resolver__leaf(struct resolver *resolver)
{
	return resolve(resolver, sample__cpumode(resolver->sample), resolver->sample->ip,
		       FRAME_EXACT);
}

/* The kernel touches the user's memory too. */
const struct frame *resolver__data(struct resolver *resolver)
{
	const struct sample *sample = resolver->sample;
	const struct frame *frame = resolve(resolver, sample__cpumode(sample), sample->addr,
					    FRAME_DATA);

	if (!frame || frame->at.dso)
		return frame;
	return resolve(resolver,
		       (s64)sample->addr < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		       sample->addr, FRAME_DATA);
}

static inline int add_frame(struct resolver *resolver, struct chain *chain,
			    const struct context *context, u64 ip, enum frame_kind kind)
{
	const struct cached_frame *found = look_up(resolver, context, ip, kind);

	if (unlikely(!found))
		return -ENOMEM;
	chain->ids[chain->depth] = found->id;
	chain->ips[chain->depth] = ip;
	chain->frames[chain->depth++] = found->frame;
	return 0;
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

static int add_recorded(struct resolver *resolver, u32 max_depth, struct chain *chain)
{
	struct context context = context_for(resolver, PERF_RECORD_MISC_USER);
	const struct words words = resolver->sample->chain;
	enum frame_kind kind = FRAME_EXACT;

	for (u32 i = 0; i < words.nr && chain->depth < max_depth; i++) {
		u64 ip = words__at(words, i);

		if (likely(ip < PERF_CONTEXT_MAX)) {
			if (add_frame(resolver, chain, &context, ip, kind))
				return -ENOMEM;
			kind = FRAME_RETURN;
			continue;
		}

		/* The rest never came. */
		if (ip == CONTEXT_USER_DEFERRED)
			break;

		context = context_for(resolver, cpumode_after(ip));
		kind = FRAME_EXACT;

		/* As in perf, a chain with a marker that makes no sense is not believed at all. */
		if (context.cpumode == PERF_RECORD_MISC_CPUMODE_UNKNOWN) {
			chain->depth = 0;
			break;
		}
	}
	return 0;
}

static int add_unwound(struct resolver *resolver, u32 max_depth, struct chain *chain)
{
	struct context context = context_for(resolver, PERF_RECORD_MISC_USER);
	int nr;

	if (!resolver->unwinder)
		resolver->unwinder = unwinder__new(resolver->recording->symbolizer);
	if (!resolver->unwinder)
		return -ENOMEM;

	nr = unwinder__walk(resolver->unwinder, resolver->sample, context.space, resolver->when,
			    resolver->unwound, max_depth - chain->depth);
	for (int i = 0; i < nr; i++) {
		if (add_frame(resolver, chain, &context, resolver->unwound[i], FRAME_UNWOUND))
			return -ENOMEM;
	}
	return min(nr, 0);
}

int resolver__chain(struct resolver *resolver, u32 max_depth, struct chain *chain)
{
	int err;

	max_depth = min(max_depth, MAX_CHAIN);
	chain->depth = 0;
	err = add_recorded(resolver, max_depth, chain);

	if (err || chain->depth == max_depth || !resolver->user_space ||
	    !sample__can_unwind(resolver->sample))
		return err;
	return add_unwound(resolver, max_depth, chain);
}
