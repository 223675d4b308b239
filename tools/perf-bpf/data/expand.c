// SPDX-License-Identifier: GPL-2.0-only
#include "data/expand.h"

#include "format/attr.h"
#include "format/record.h"
#include "format/sideband.h"

/*
 * Once this much is waiting for deferred call chains, the oldest samples go on without their user
 * part.
 */
#define MAX_HELD_BYTES (64 * MiB)

struct last_value {
	u64 id;
	u32 tid;
	u64 value;
};

/*
 * A sample that waits for its deferred chain. A thread's first is in the index, and the rest are
 * linked from it.
 */
struct held_sample {
	TAILQ_ENTRY(held_sample) link;
	struct held_sample *next, *last;
	struct record_ref ref;
	u32 tid;
	u64 cookie;
	u64 data[];
};

void expander__init(struct expander *expander, const struct event_list *events)
{
	*expander = (struct expander){ .events = events };
	TAILQ_INIT(&expander->held);
}

void expander__deinit(struct expander *expander)
{
	for (struct held_sample *held = TAILQ_FIRST(&expander->held), *next; held; held = next) {
		next = TAILQ_NEXT(held, link);
		free(held);
	}
	hash_index__deinit(&expander->held_by_tid);
	hash_index__deinit(&expander->counters);
	arena__deinit(&expander->arena);
	array__deinit(&expander->scratch);
}

static bool reads_counters(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_READ) && (event->attr.read_format & PERF_FORMAT_ID);
}

bool event__needs_expanding(const struct event *event)
{
	return reads_counters(event) || attr__defers_callchain(&event->attr);
}

static struct last_value *last_value_of(struct expander *expander, u64 id, u32 tid)
{
	u64 hash = hash_mix(hash_u64(id), tid);
	struct last_value *last;

	hash_index__for_each(last, &expander->counters, hash) {
		if (last->id == id && last->tid == tid)
			return last;
	}
	last = arena__copy(&expander->arena, &(struct last_value){ id, tid }, sizeof(*last));
	return last && !hash_index__add(&expander->counters, hash, last) ? last : NULL;
}

/*
 * For a sample that reads a group, each counter that has changed becomes a sample, with the change
 * as its period.
 */
static int emit_sample(struct expander *expander, struct record_ref ref)
{
	struct counter counter;
	struct sample sample;

	if (!reads_counters(ref.event) || !sample__parse(&sample, ref.event, ref.data, ref.size))
		return array__push(&expander->scratch, ref);

	for (u32 i = 0; sample__counter(&sample, i, &counter); i++) {
		const struct event *member = event_list__find(expander->events, counter.id);
		struct last_value *last;

		if (!member)
			continue;

		/* Inherited counters share an id, but each thread has its own value. */
		last = last_value_of(expander, counter.id, member->attr.inherit ? sample.tid : 0);
		if (!last)
			return -ENOMEM;

		ref.member = member->index;
		ref.period = counter.value - last->value;
		last->value = counter.value;
		if (ref.period && array__push(&expander->scratch, ref))
			return -ENOMEM;
	}
	return 0;
}

/* A copy of the sample, with @user in place of the marker and the cookie that end its chain. */
static u8 *splice(struct record_ref *ref, struct words user, struct arena *arena)
{
	size_t user_size = user.nr * sizeof(u64), head, tail;
	struct sample sample;
	u8 *copy, *count;
	u64 nr;

	sample__parse(&sample, ref->event, ref->data, ref->size);
	tail = (const u8 *)sample.chain.data - ref->data + sample.chain.nr * sizeof(u64);
	head = tail - 2 * sizeof(u64);

	copy = arena__alloc(arena, ref->size + user_size);
	if (!copy)
		return NULL;
	memcpy(copy, ref->data, head);
	if (user_size)
		memcpy(copy + head, user.data, user_size);
	memcpy(copy + head + user_size, ref->data + tail, ref->size - tail);

	count = copy + ((const u8 *)sample.chain.data - ref->data) - sizeof(u64);
	nr = sample.chain.nr - 2 + user.nr;
	nr = load_u64(&nr, sample.chain.swap);
	memcpy(count, &nr, sizeof(nr));
	ref->size += user_size - (tail - head);
	return copy;
}

/* The user part must start with a context marker, and the kernel's record may have none. */
static int mark_as_user(struct words *chain, struct arena *arena)
{
	const u64 marker = PERF_CONTEXT_USER;
	u64 *marked;

	if (!chain->nr || words__at(*chain, 0) == marker)
		return 0;

	marked = arena__alloc(arena, (chain->nr + 1) * sizeof(u64));
	if (!marked)
		return -ENOMEM;
	marked[0] = load_u64(&marker, chain->swap);
	memcpy(marked + 1, chain->data, chain->nr++ * sizeof(u64));
	chain->data = marked;
	return 0;
}

/*
 * Releases all of a thread's waiting samples. Those with another cookie have lost their deferred
 * record.
 */
static int release(struct expander *expander, u32 tid, struct deferred_record user,
		   struct arena *arena)
{
	struct held_sample *held = hash_index__find_u64(&expander->held_by_tid, tid), *next;
	int err = held ? mark_as_user(&user.chain, arena) : 0;

	if (held)
		hash_index__remove(&expander->held_by_tid, hash_u64(tid), held);

	for (; held && !err; held = next) {
		struct record_ref ref = held->ref;

		expander->held_bytes -= sizeof(*held) + ref.size;
		ref.data = splice(&ref, held->cookie == user.cookie ? user.chain : (struct words){},
				  arena);
		err = ref.data ? emit_sample(expander, ref) : -ENOMEM;

		next = held->next;
		TAILQ_REMOVE(&expander->held, held, link);
		free(held);
	}
	return err;
}

static int hold(struct expander *expander, const struct record_ref *ref, u32 tid, u64 cookie)
{
	struct held_sample *first = hash_index__find_u64(&expander->held_by_tid, tid);
	struct held_sample *held = malloc(sizeof(*held) + ref->size);

	if (!held)
		return -ENOMEM;
	*held = (struct held_sample){ .last = held, .ref = *ref, .tid = tid, .cookie = cookie };
	held->ref.data = memcpy(held->data, ref->data, ref->size);
	TAILQ_INSERT_TAIL(&expander->held, held, link);
	expander->held_bytes += sizeof(*held) + ref->size;

	if (!first)
		return hash_index__add_u64(&expander->held_by_tid, tid, held);
	first->last->next = held;
	first->last = held;
	return 0;
}

static int expand(struct expander *expander, const struct record_ref *ref, struct arena *arena)
{
	struct sideband record;
	struct sample sample;

	if (!ref->event) {
		if (sideband__parse(&record, expander->events, ref->data, ref->size) &&
		    record.type == RECORD_CALLCHAIN_DEFERRED)
			return release(expander, record.id.tid, record.deferred, arena);
		return array__push(&expander->scratch, *ref);
	}

	if (sample__parse(&sample, ref->event, ref->data, ref->size) && sample.chain.nr >= 2 &&
	    words__at(sample.chain, sample.chain.nr - 2) == CONTEXT_USER_DEFERRED)
		return hold(expander, ref, sample.tid,
			    words__at(sample.chain, sample.chain.nr - 1));
	return emit_sample(expander, *ref);
}

int expander__run(struct expander *expander, record_refs *refs, struct arena *arena, bool is_last)
{
	record_refs old = *refs;
	int err = 0;

	expander->scratch.nr = 0;
	for (size_t i = 0; i < refs->nr && !err; i++)
		err = expand(expander, &refs->items[i], arena);

	while (!err && expander->held_bytes > (is_last ? 0 : MAX_HELD_BYTES))
		err = release(expander, TAILQ_FIRST(&expander->held)->tid,
			      (struct deferred_record){}, arena);

	*refs = expander->scratch;
	expander->scratch = old;
	return err;
}
