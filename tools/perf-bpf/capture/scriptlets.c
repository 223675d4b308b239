// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlets.h"

#include <bpf/btf.h>

#include "base/log.h"
#include "capture/bpf-info.h"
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

	/* With 0, libbpf gives it a place for each CPU, which a number of the user's may not. */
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

static bool is_from_header(const struct scriptlet *scriptlet, const struct bpf_map *map)
{
	return streq(bpf_map__name(map), PERF_BPF_STDOUT) &&
	       bpf_object__find_map_by_name(scriptlet->object, STATE_MAP);
}

static bool needs_event(const struct scriptlet *scriptlet, const struct bpf_map *map)
{
	const struct btf *btf = bpf_object__btf(scriptlet->object);

	if (bpf_map__type(map) != BPF_MAP_TYPE_PERF_EVENT_ARRAY)
		return false;
	return !is_from_header(scriptlet, map) ||
	       btf__find_by_name_kind(btf, SEND_FUNCTION, BTF_KIND_FUNC) > 0;
}

/* The event of the map's name, or for stdout one that the user gave and left over, or a new one. */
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

static int wire_all(struct scriptlets *scriptlets, struct event_specs *events)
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

int scriptlets__open(struct scriptlets *scriptlets, const struct scriptlet_specs *specs,
		     struct event_specs *events)
{
	struct compiler compiler __cleanup(compiler__deinit) = { .opts = &specs->compiler };
	int err = array__reserve(&scriptlets->all, specs->all.nr);

	array__for_each(spec, &specs->all) {
		if (!err)
			err = scriptlet__open(&scriptlets->all.items[scriptlets->all.nr++], spec,
					      &compiler);
	}
	return err ?: wire_all(scriptlets, events);
}

int event_fds__connect(const struct event_fds *fds, u32 event, int map)
{
	array__for_each(each, &fds->all) {
		if (each->spec == event && bpf_map_update_elem(map, &each->cpu, &each->fd, BPF_ANY))
			return pr_fail(last_error(),
				       "cannot put a bpf-output event in its map: %m");
	}
	return 0;
}

static int state_of(const struct scriptlet *scriptlet)
{
	return bpf_object__find_map_fd_by_name(scriptlet->object, STATE_MAP);
}

static int publish_btf(struct scriptlets *scriptlets, const struct scriptlet *scriptlet)
{
	const struct btf *btf = bpf_object__btf(scriptlet->object);
	struct perf_bpf_state state = {};
	struct bpf_btf_info info = {};
	const void *raw;
	u32 size;

	if (state_of(scriptlet) < 0 || bpf__get_info(btf__fd(btf), &info))
		return 0;
	state.btf_id = info.id;
	if (bpf_map_update_elem(state_of(scriptlet), &(u32){ 0 }, &state, BPF_ANY))
		return last_error();

	raw = btf__raw_data(btf, &size);
	return raw ? perf_env__insert_btf(&scriptlets->env, info.id, raw, size) : -ENOMEM;
}

/*
 * Even of the whole machine, our own system calls are left out, or each line would make another.
 * Other hooks, such as an interrupt's, only happen to find our thread running.
 */
static bool has_strangers(const struct scriptlet *scriptlet, const struct target *target)
{
	return !target__is_cpu_wide(target) || scriptlet__hooks_only_syscalls(scriptlet);
}

/* Their records have no time or thread, so there is no place for them among the events. */
static void warn_of_ring_buffers(const struct scriptlet *scriptlet)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, scriptlet->object) {
		if (bpf_map__type(map) == BPF_MAP_TYPE_RINGBUF)
			pr_warn("%s: nothing reads the ring buffer '%s'; use emit(), or a BPF_MAP_TYPE_PERF_EVENT_ARRAY",
				scriptlet->name, bpf_map__name(map));
	}
}

static int load(struct scriptlets *scriptlets, struct scriptlet *scriptlet,
		const struct target *target)
{
	struct bpf_map *ignored = bpf_object__find_map_by_name(scriptlet->object, PERF_BPF_IGNORED);
	int err = 0;

	warn_of_ring_buffers(scriptlet);
	if (ignored && has_strangers(scriptlet, target))
		err = bpf_map__reuse_fd(ignored, follower__map(scriptlets->follower));
	return err ?: scriptlet__load(scriptlet) ?: publish_btf(scriptlets, scriptlet);
}

int scriptlets__load(struct scriptlets *scriptlets, const struct follower *follower,
		     const struct target *target, const struct event_fds *fds)
{
	int err = 0;

	scriptlets->follower = follower;
	array__for_each(scriptlet, &scriptlets->all)
		err = err ?: load(scriptlets, scriptlet, target);

	array__for_each(channel, &scriptlets->channels) {
		err = err ?: event_fds__connect(fds, channel->event, bpf_map__fd(channel->map));
		if (!err && !is_from_header(channel->scriptlet, channel->map) &&
		    has_strangers(channel->scriptlet, target) &&
		    id_set__add(&scriptlets->unfiltered, channel->event) < 0)
			err = -ENOMEM;
	}
	return err;
}

int scriptlets__attach(struct scriptlets *scriptlets)
{
	int err = 0;

	array__for_each(scriptlet, &scriptlets->all) {
		if (!err && !scriptlets->are_attached)
			err = scriptlet__attach(scriptlet);
	}
	scriptlets->are_attached = true;
	return err;
}

void scriptlets__detach(struct scriptlets *scriptlets)
{
	array__for_each(scriptlet, &scriptlets->all)
		scriptlet__detach(scriptlet);
}

void scriptlets__close(struct scriptlets *scriptlets)
{
	array__for_each(scriptlet, &scriptlets->all)
		scriptlet__close(scriptlet);
	array__deinit(&scriptlets->all);
	array__deinit(&scriptlets->channels);
	id_set__deinit(&scriptlets->unfiltered);
	perf_env__deinit(&scriptlets->env);
}

u64 bpf_object__count_missed(const struct bpf_object *object)
{
	struct bpf_program *prog;
	u64 nr = 0;

	bpf_object__for_each_program(prog, object) {
		struct bpf_prog_info info = {};

		if (!bpf__get_info(bpf_program__fd(prog), &info))
			nr += info.recursion_misses;
	}
	return nr;
}

u64 scriptlets__count_dropped(const struct scriptlets *scriptlets)
{
	struct perf_bpf_state state;
	u64 nr = 0;

	array__for_each(scriptlet, &scriptlets->all) {
		if (!bpf_map_lookup_elem(state_of(scriptlet), &(u32){ 0 }, &state))
			nr += state.dropped;
		nr += bpf_object__count_missed(scriptlet->object);
	}
	return nr;
}
