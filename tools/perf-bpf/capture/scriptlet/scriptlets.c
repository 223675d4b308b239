// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/scriptlets.h"

#include <bpf/btf.h>

#include "base/log.h"
#include "capture/bpf/info.h"
#include "format/scriptlet-abi.h"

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
	return err ?: scriptlets__wire(scriptlets, events);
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
 * Whether the programs can run for threads that are not targets. Even in a system-wide trace, our
 * own system calls must be left out, or printing a line would cause another. Other hooks, such as
 * interrupts, have no such feedback.
 */
static bool has_strangers(const struct scriptlet *scriptlet, const struct target *target)
{
	return !target__is_cpu_wide(target) || scriptlet__hooks_only_syscalls(scriptlet);
}

/* Records in a BPF ring buffer have no time or thread, so they cannot be merged with the events. */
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
		if (!err && !scriptlet__is_stdout(channel->scriptlet, channel->map) &&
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
