// SPDX-License-Identifier: GPL-2.0-only
/* Which bpf-output event each of a scriptlet's perf event arrays writes to. */
#include <bpf/btf.h>

#include "base/log.h"
#include "capture/scriptlet/scriptlets.h"
#include "format/scriptlet-abi.h"

static void adapt_output(struct event_spec *event)
{
	event->is_cpu_wide = event->no_inherit = true;

	/* Whatever -F and -c say, every line is a sample. */
	event->attr.freq = false;
	event->attr.sample_period = 1;
	event->call_graph.mode = event->call_graph.mode ?: CALL_GRAPH_NONE;
}

struct event_spec *event_specs__add_output(struct event_specs *events, const char *name)
{
	struct event_spec *event = event_specs__add(events, name, PERF_TYPE_SOFTWARE,
						    PERF_COUNT_SW_BPF_OUTPUT);

	if (event)
		adapt_output(event);
	return event;
}

static struct event_spec *find_output(const struct event_specs *events, const char *name)
{
	array__for_each(event, &events->all) {
		if (attr__is_bpf_output(&event->attr) && streq(event->name, name))
			return event;
	}
	return NULL;
}

static bool is_wired(const struct scriptlets *scriptlets, const struct bpf_map *map)
{
	array__for_each(channel, &scriptlets->channels) {
		if (channel->map == map)
			return true;
	}
	return false;
}

static bool is_in_use(const struct scriptlets *scriptlets, u32 event)
{
	array__for_each(channel, &scriptlets->channels) {
		if (channel->event == event)
			return true;
	}
	return false;
}

static int add_channel(struct scriptlets *scriptlets, const struct scriptlet *scriptlet,
		       struct bpf_map *map, u32 event)
{
	struct channel channel = { scriptlet, map, event };

	/*
	 * With 0, libbpf makes one slot for each CPU. The size that the user gave may be too small.
	 */
	return bpf_map__set_max_entries(map, 0) ?: array__push(&scriptlets->channels, channel);
}

static int wire_as_told(struct scriptlets *scriptlets, const struct scriptlet *scriptlet,
			const struct wire *wire, const struct event_specs *events)
{
	struct bpf_map *map = bpf_object__find_map_by_name(scriptlet->object, wire->map);
	const struct event_spec *event = find_output(events, wire->event);

	if (!map || bpf_map__type(map) != BPF_MAP_TYPE_PERF_EVENT_ARRAY)
		return pr_fail(-EINVAL,
			       "%s has no map '%s' of the type BPF_MAP_TYPE_PERF_EVENT_ARRAY; declare one, or correct the name",
			       scriptlet->name, wire->map);
	if (!event)
		return pr_fail(-EINVAL,
			       "there is no bpf-output event named '%s'; add -e bpf-output/name=%s/",
			       wire->event, wire->event);
	if (is_wired(scriptlets, map))
		return pr_fail(-EINVAL, "the map '%s' of %s has two events; leave one out",
			       wire->map, scriptlet->name);
	return add_channel(scriptlets, scriptlet, map, event - events->all.items);
}

bool scriptlet__is_stdout(const struct scriptlet *scriptlet, const struct bpf_map *map)
{
	return streq(bpf_map__name(map), PERF_BPF_STDOUT) &&
	       bpf_object__find_map_by_name(scriptlet->object, STATE_MAP);
}

static bool needs_event(const struct scriptlet *scriptlet, const struct bpf_map *map)
{
	const struct btf *btf = bpf_object__btf(scriptlet->object);

	if (bpf_map__type(map) != BPF_MAP_TYPE_PERF_EVENT_ARRAY)
		return false;
	return !scriptlet__is_stdout(scriptlet, map) ||
	       btf__find_by_name_kind(btf, SEND_FUNCTION, BTF_KIND_FUNC) > 0;
}

/*
 * Connects a map to the event with its name. stdout may instead use a bpf-output event that nothing
 * else does. Otherwise a new event is added.
 */
static int wire_by_default(struct scriptlets *scriptlets, const struct scriptlet *scriptlet,
			   struct bpf_map *map, struct event_specs *events)
{
	const char *name = bpf_map__name(map);
	struct event_spec *event = find_output(events, name);

	for (u32 i = 0; !event && streq(name, PERF_BPF_STDOUT) && i < events->all.nr; i++) {
		struct event_spec *given = &events->all.items[i];

		if (attr__is_bpf_output(&given->attr) && !given->is_default &&
		    !is_in_use(scriptlets, i))
			event = given;
	}
	event = event ?: event_specs__add_output(events, name);
	return event ? add_channel(scriptlets, scriptlet, map, event - events->all.items) : -ENOMEM;
}

int scriptlets__wire(struct scriptlets *scriptlets, struct event_specs *events)
{
	struct bpf_map *map;
	int err = 0;

	array__for_each(scriptlet, &scriptlets->all) {
		array__for_each(wire, &scriptlet->spec->wires)
			err = err ?: wire_as_told(scriptlets, scriptlet, wire, events);
	}
	array__for_each(scriptlet, &scriptlets->all) {
		bpf_object__for_each_map(map, scriptlet->object) {
			if (!err && needs_event(scriptlet, map) && !is_wired(scriptlets, map))
				err = wire_by_default(scriptlets, scriptlet, map, events);
		}
	}
	array__for_each(channel, &scriptlets->channels) {
		struct event_spec *event = &events->all.items[channel->event];

		adapt_output(event);
		if (!err && (event->is_member || event->nr_members > 1))
			err = pr_fail(-EINVAL, "%s cannot be in a group; take it out", event->name);
	}
	return err;
}
