// SPDX-License-Identifier: GPL-2.0-only
#include "format/event.h"

#include "format/attr.h"

static u8 place(const struct perf_event_attr *attr, u64 bit, u8 *end)
{
	if (!(attr->sample_type & bit))
		return 0;
	*end += sizeof(u64);
	return *end - sizeof(u64);
}

static u8 size_of_fields(const struct perf_event_attr *attr, u64 bits)
{
	return __builtin_popcountll(attr->sample_type & bits) * sizeof(u64);
}

static struct sample_layout compile_layout(const struct perf_event_attr *attr, bool swap)
{
	const u64 from_id = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	struct sample_layout layout = { .fixed_size = RECORD_HEADER_SIZE, .swap = swap };
	u8 identifier = place(attr, PERF_SAMPLE_IDENTIFIER, &layout.fixed_size);

	layout.ip = place(attr, PERF_SAMPLE_IP, &layout.fixed_size);
	layout.tid = place(attr, PERF_SAMPLE_TID, &layout.fixed_size);
	layout.time = place(attr, PERF_SAMPLE_TIME, &layout.fixed_size);
	layout.addr = place(attr, PERF_SAMPLE_ADDR, &layout.fixed_size);
	layout.id = place(attr, PERF_SAMPLE_ID, &layout.fixed_size);
	place(attr, PERF_SAMPLE_STREAM_ID, &layout.fixed_size);
	layout.cpu = place(attr, PERF_SAMPLE_CPU, &layout.fixed_size);
	layout.period = place(attr, PERF_SAMPLE_PERIOD, &layout.fixed_size);
	layout.id = identifier ?: layout.id;

	if (!attr->sample_id_all)
		return layout;

	layout.trailer_size = size_of_fields(attr, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | from_id |
							   PERF_SAMPLE_IDENTIFIER);
	if (layout.id)
		layout.trailer_id = identifier ? sizeof(u64) : size_of_fields(attr, from_id);
	return layout;
}

static void delete_event(struct event *event)
{
	array__deinit(&event->ids);
	free(event->name);
	free(event->group_name);
	free(event);
}

void event_list__deinit(struct event_list *list)
{
	array__for_each(event, &list->all)
		delete_event(*event);
	array__deinit(&list->all);
	hash_index__deinit(&list->by_id);
	memset(list->shortcuts, 0, sizeof(list->shortcuts));
}

int event__set_name(struct event *event, const char *name)
{
	char *copy = strdup(name);

	if (!copy)
		return -ENOMEM;
	free(event->name);
	event->name = copy;
	event->name_is_guessed = false;
	return 0;
}

int event_list__add(struct event_list *list, const union full_attr *attr, struct event **added)
{
	struct buf name __autobuf = {};
	struct event *event;

	if (list->all.nr >= MAX_EVENTS)
		return -E2BIG;
	event = calloc(1, sizeof(*event));
	if (!event)
		return -ENOMEM;

	event->full_attr = *attr;
	event->layout = compile_layout(&event->attr, list->swap);
	event->index = list->all.nr;

	attr__name(&event->attr, &name);
	if (name.err || event__set_name(event, buf__string(&name)) ||
	    array__push(&list->all, event)) {
		delete_event(event);
		return -ENOMEM;
	}
	event->name_is_guessed = true;
	*added = event;
	return 0;
}

int event_list__add_id(struct event_list *list, struct event *event, u64 id)
{
	if (event_list__find(list, id))
		return 0;
	if (list->by_id.nr >= MAX_EVENT_IDS)
		return -E2BIG;
	list->shortcuts[id % NR_ID_SHORTCUTS] = (struct hash_slot){ id, event };
	return array__push(&event->ids, id) ?: hash_index__add_u64(&list->by_id, id, event);
}

struct event *event_list__of_sideband(const struct event_list *list, const u8 *record, size_t size)
{
	struct event *first = list->all.nr ? list->all.items[0] : NULL;

	if (list->all.nr <= 1 || !first->layout.trailer_id)
		return first;
	if (size < RECORD_HEADER_SIZE + first->layout.trailer_id)
		return NULL;
	return event_list__at(list, record + size - first->layout.trailer_id);
}
