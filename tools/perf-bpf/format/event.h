/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a recording, and how to tell which one a record belongs to. */
#ifndef PERF_BPF_FORMAT_EVENT_H
#define PERF_BPF_FORMAT_EVENT_H

#include "base/array.h"
#include "base/hash.h"
#include "format/abi.h"

#define MAX_EVENTS 16384
#define MAX_EVENT_IDS (16 * MiB)

/* An attr's sample_type, compiled into offsets from the start of a sample. 0 means absent. */
struct sample_layout {
	u8 ip, tid, time, addr, id, cpu, period;
	u8 fixed_size; /* where the fields of variable size start */
	u8 trailer_size; /* of the sample_id that ends other records */
	u8 trailer_id; /* how far before the end of those the id is */
	bool swap;
};

struct event {
	union {
		struct perf_event_attr attr;
		union full_attr full_attr;
	};
	struct sample_layout layout;
	u32 index;
	char *name; /* never NULL */
	bool name_is_guessed;
	ARRAY(u64) ids;

	/* Members of a group follow their leader, which alone has these. */
	u32 nr_members; /* with itself; 0 if it leads no group */
	char *group_name;
};

/* The kernel hands out ids in order, so most recordings fit all theirs, and need no hashing. */
#define NR_ID_SHORTCUTS 256

/* When zeroed, it is empty, in host order. Events never move. */
struct event_list {
	ARRAY(struct event *) all;
	struct hash_index by_id;
	struct hash_slot
		shortcuts[NR_ID_SHORTCUTS]; /* by the low bits of an id, which is the hash */
	bool swap;
};

void event_list__deinit(struct event_list *list);

/* Returns 0, -ENOMEM, or -E2BIG beyond the limits above. */
int event_list__add(struct event_list *list, const union full_attr *attr, struct event **event);
int event_list__add_id(struct event_list *list, struct event *event, u64 id);
int event__set_name(struct event *event, const char *name);

static inline struct event *event_list__find(const struct event_list *list, u64 id)
{
	const struct hash_slot *shortcut = &list->shortcuts[id % NR_ID_SHORTCUTS];

	return likely(shortcut->hash == id && shortcut->entry) ?
		       shortcut->entry :
		       hash_index__find_u64(&list->by_id, id);
}

/* By the id in a record. Synthesized records have id 0, which stands for the first event. */
static inline struct event *event_list__at(const struct event_list *list, const u8 *id_field)
{
	u64 id = load_u64(id_field, list->swap);

	return event_list__find(list, id) ?: id ? NULL : list->all.items[0];
}

/*
 * NULL if the record does not say, or gives an id that no event has. All events keep the id in the
 * same place, or nobody could tell them apart.
 */
static inline struct event *event_list__of_sample(const struct event_list *list, const u8 *record,
						  size_t size)
{
	struct event *first = list->all.nr ? list->all.items[0] : NULL;

	if (list->all.nr <= 1 || !first->layout.id)
		return first;
	if (size < first->layout.id + sizeof(u64))
		return NULL;
	return event_list__at(list, record + first->layout.id);
}

struct event *event_list__of_sideband(const struct event_list *list, const u8 *record, size_t size);

static inline bool event_list__has_only_tracepoints(const struct event_list *list)
{
	array__for_each(event, &list->all) {
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT)
			return false;
	}
	return true;
}

/* Such an event carries side-band records and never samples. */
static inline bool event__is_dummy(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

static inline bool event__has(const struct event *event, u64 sample_bits)
{
	return event->attr.sample_type & sample_bits;
}

#endif
