// SPDX-License-Identifier: GPL-2.0-only
/* Setting the engine up, and taking it down. */
#include <unistd.h>

#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/inventory/map-lister.h"
#include "capture/record/engine.h"
#include "capture/synth/host.h"
#include "capture/system/clock.h"
#include "capture/system/privilege.h"
#include "capture/system/tracefs.h"

/* By default each ring gets its share of the budget, within these bounds. The least is perf's size. */
#define RING_BUDGET (64 * MiB)
#define LEAST_RING (512 * KiB)
#define MOST_RING (2 * MiB)
#define MODEST_TRACKER_RING (128 * KiB)
#define MANY_CPUS 32

#define CLOCK_DATA_VERSION 1

void engine_opts__deinit(struct engine_opts *opts)
{
	event_specs__deinit(&opts->events);
	target_opts__deinit(&opts->target);
	word_list__deinit(&opts->objects.paths);
}

/* As in perf, a CPU-wide target wins over --per-thread. */
static int init_target(struct engine *engine, pid_t workload)
{
	struct engine_opts *opts = engine->opts;
	int err = target__init(&engine->target, &opts->target, workload);

	if (err || !opts->sampling.per_thread)
		return err;
	if (target__is_cpu_wide(&engine->target) || opts->target.cpus.ids.nr) {
		pr_warn("whole CPUs have a buffer each, so --per-thread does not apply");
		opts->sampling.per_thread = false;
	} else {
		target__set_per_thread(&engine->target);
	}
	return 0;
}

static int open_tracker(struct engine *engine)
{
	const struct engine_opts *opts = engine->opts;
	const struct target *target = opts->sampling.per_thread ? &engine->target :
								  &engine->wide_target;
	int err = sampling__add_tracker(&engine->tracker, &opts->events, &opts->sampling, target,
					!opts->no_code);

	return err ?: event_fds__open(&engine->tracker_fds, &engine->tracker, target);
}

int engine__open(struct engine *engine, struct engine_opts *opts, pid_t workload)
{
	int err;

	engine->opts = opts;
	err = init_target(engine, workload);
	err = err ?: sampling__configure(&opts->events, &opts->sampling, &engine->target);
	if (err)
		return err;

	/* This is the slowest part of starting, so it runs beside the rest. */
	if (!opts->no_code)
		kernel_symbols__start(&engine->symbols,
				      opts->sampling.sample_type & PERF_SAMPLE_ADDR);

	/* Without a tracker, the first event reports new cgroups. */
	opts->events.all.items[0].attr.cgroup = opts->no_tasks && opts->sampling.for_billing;
	err = event_fds__open(&engine->fds, &opts->events, &engine->target);
	err = err ?: target__widen(&engine->wide_target, &engine->target);
	return err || opts->no_tasks ? err : open_tracker(engine);
}

static int list_event(struct engine *engine, const struct event_spec *spec)
{
	struct event_list *events = &engine->env.events;
	union full_attr full = spec->full_attr;
	struct event *event;
	int err;

	if (!events->all.nr) {
		if (!engine->opts->no_tasks)
			attr__add_tracking(&full.attr, &engine->tracker.all.items[0].attr);
		full.attr.ksymbol = full.attr.bpf_event = !engine->opts->no_bpf_event;
		full.attr.build_id = engine->opts->ids_in_mappings;
	}
	err = event_list__add(events, &full, &event) ?: event__set_name(event, spec->name);
	if (err)
		return err;

	event->nr_members = spec->nr_members;
	event->group_name = spec->group_name ? strdup(spec->group_name) : NULL;
	return spec->group_name && !event->group_name ? -ENOMEM : 0;
}

/* The tracker is spec 0 of its own list. So its ids, and with them its records, are the first event's. */
static int list_ids(struct event_list *events, const struct event_fds *fds)
{
	int err = 0;

	array__for_each(fd, &fds->all)
		err = err ?: event_list__add_id(events, events->all.items[fd->spec], fd->id);
	return err;
}

static int describe_events(struct engine *engine)
{
	struct word_list tracepoints __cleanup(word_list__deinit) = {};
	struct perf_env *env = &engine->env;
	int err = 0;

	array__for_each(spec, &engine->opts->events.all) {
		err = err ?: list_event(engine, spec);
		if (!err && spec->tracepoint && !word_list__has(&tracepoints, spec->tracepoint))
			err = word_list__add(&tracepoints, spec->tracepoint,
					     strlen(spec->tracepoint));
	}
	err = err ?: list_ids(&env->events, &engine->fds);
	err = err ?: list_ids(&env->events, &engine->tracker_fds);
	if (!err && tracepoints.words.nr)
		err = tracefs__describe(&tracepoints, &env->sections[FEATURE_TRACING_DATA]);
	return err;
}

/* With these, a reader can tell the time of day of each sample. */
static int describe_clock(struct perf_env *env, clockid_t clock)
{
	struct buf *resolution = &env->sections[FEATURE_CLOCKID],
		   *data = &env->sections[FEATURE_CLOCK_DATA];
	struct timespec step = {};

	clock_getres(clock, &step);
	buf__u64(resolution, step.tv_sec * NSEC_PER_SEC + step.tv_nsec);
	buf__u32(data, CLOCK_DATA_VERSION);
	buf__u32(data, clock);
	buf__u64(data, clock_nsec(CLOCK_REALTIME));
	buf__u64(data, clock_nsec(clock));
	return resolution->err ?: data->err;
}

static int describe_sampling(struct engine *engine)
{
	const struct sampling_opts *opts = &engine->opts->sampling;

	if (opts->branch_type)
		engine->env.features |= BIT(FEATURE_BRANCH_STACK);
	return opts->clock.is_set ? describe_clock(&engine->env, opts->clock.id) : 0;
}

bool engine__samples_kernel(const struct engine *engine)
{
	array__for_each(spec, &engine->opts->events.all) {
		if (!spec->attr.exclude_kernel)
			return true;
	}
	return false;
}

enum recording_scope engine__scope(const struct engine *engine)
{
	const struct target *target = &engine->target;

	if (engine->opts->sampling.per_thread || target->cgroups.nr ||
	    target->cpus.ids.nr < engine->wide_target.cpus.ids.nr)
		return SCOPE_PART;
	if (target__is_cpu_wide(target))
		return SCOPE_MACHINE;
	return target->is_workload ? SCOPE_COMMAND : SCOPE_PART;
}

static int start_watch(struct engine *engine)
{
	struct bpf_watch_opts watch = {
		.capture = engine->opts->bpf_capture,
		.is_frugal = engine->opts->inventory.is_always_on &&
			     engine->wide_target.cpus.ids.nr > MANY_CPUS,
		.event = engine__first_event(engine),
		.fallback = &engine->wide_target,
		.on_load = load_queue__add,
		.ctx = &engine->loads,
	};
	int err = bpf_watch__start(&engine->watch, &watch);

	if (err)
		bpf_watch__delete(take_pointer(engine->watch));
	return err;
}

static int watch_bpf(struct engine *engine)
{
	struct privilege privilege = privilege__probe();

	if (!engine__samples_kernel(engine) && !privilege__may_sample(&privilege, ACCESS_KERNEL)) {
		pr_warn("sampling user space only, and so no BPF program: %s",
			privilege__why_no_sampling(&privilege, ACCESS_KERNEL));
		return 0;
	}
	if (engine->opts->no_bpf_event)
		return 0;

	engine->lister = lister__new();
	if (!engine->lister)
		return -ENOMEM;
	if (!engine->opts->no_inventory && !bpf__may_list_progs())
		lister__prefetch(engine->lister);
	return load_queue__init(&engine->loads) ?: start_watch(engine);
}

static size_t default_ring_size(const struct engine *engine)
{
	size_t nr = engine->opts->sampling.per_thread ? engine->target.threads.nr :
							engine->wide_target.cpus.ids.nr;
	size_t size = MOST_RING;

	array__for_each(spec, &engine->opts->events.all) {
		if (spec->attr.sample_stack_user || attr__is_bpf_output(&spec->attr))
			size = 4 * MOST_RING;
	}
	while (size > LEAST_RING && size * nr > RING_BUDGET)
		size /= 2;
	return min(size, engine->opts->max_ring_size ?: size);
}

int engine__map_rings(const struct engine *engine, struct rings *rings, const struct event_fds *fds)
{
	u64 given = engine->opts->ring_size;

	return fds->all.nr ? rings__map(rings, fds, given ?: default_ring_size(engine), given) : 0;
}

/* The tracker's rings take the samples too, unless those go elsewhere. */
static int map_tracker_rings(struct engine *engine, const struct event_fds *forward)
{
	if (forward->all.nr)
		return engine__map_rings(engine, &engine->rings, &engine->tracker_fds) ?:
			       rings__share(&engine->rings, forward);

	/* Others than root can lock little memory, and most of that is for the samples. */
	return rings__map(&engine->rings, &engine->tracker_fds,
			  geteuid() ? MODEST_TRACKER_RING : default_ring_size(engine), false);
}

static int map_rings(struct engine *engine)
{
	struct event_fds forward __cleanup(event_fds__forget) = {};
	struct event_fds backward __cleanup(event_fds__forget) = {};
	int err;

	if (engine->opts->no_tasks)
		return engine__map_rings(engine, &engine->rings, &engine->fds);

	err = engine->opts->leaves_samples ? 0 :
					     event_fds__select(&forward, &engine->fds, false, NULL);
	err = err ?: event_fds__select(&backward, &engine->fds, true, NULL);
	err = err ?: map_tracker_rings(engine, &forward);
	return err ?: engine__map_rings(engine, &engine->backward_rings, &backward);
}

static int start_finder(struct engine *engine)
{
	struct engine_opts *opts = engine->opts;
	int err;

	if (!engine->watch || opts->no_inventory || !opts->sampling.for_billing ||
	    opts->objects.is_off || bpf__may_list_progs()) {
		if (opts->objects.paths.words.nr && !opts->objects.is_off)
			pr_warn("this recording cannot hold inlined functions; give --bpf-object when you read it");
		return 0;
	}
	err = object_finder__start(&engine->finder, &opts->objects);
	opts->inventory.listener = (struct owner_listener){ engine->finder,
							    object_finder__add_owner,
							    object_finder__owners_are_known };
	return err;
}

int engine__listen(struct engine *engine)
{
	/* The side-band thread maps its rings first, since ours may take all that we can lock. */
	int err = describe_events(engine) ?: watch_bpf(engine) ?: map_rings(engine);

	err = err ?: describe_sampling(engine);
	return err ?: start_finder(engine) ?: perf_env__describe_host(&engine->env);
}

int engine__replace_events(struct engine *engine)
{
	int err;

	bpf_watch__delete(take_pointer(engine->watch));
	event_fds__close(&engine->fds);
	rings__unmap(&engine->rings);
	target__deinit(&engine->wide_target);
	target__deinit(&engine->target);
	engine->target = engine->wide_target = (struct target){};

	err = target__init(&engine->target, &engine->opts->target, 0);
	err = err ?: target__widen(&engine->wide_target, &engine->target);
	err = err ?: event_fds__open(&engine->fds, &engine->opts->events, &engine->target);
	err = err ?: list_ids(&engine->env.events, &engine->fds);
	if (!err)
		engine->env.nr_cpus_online = engine->wide_target.cpus.ids.nr;
	return err ?: start_watch(engine) ?: map_rings(engine) ?: event_fds__enable(&engine->fds);
}

void engine__close(struct engine *engine)
{
	bpf_watch__delete(engine->watch);
	load_queue__deinit(&engine->loads);
	inventory__delete(engine->inventory);
	lister__delete(engine->lister);
	object_finder__delete(engine->finder);
	event_fds__close(&engine->fds);
	rings__unmap(&engine->rings);
	rings__unmap(&engine->backward_rings);
	event_fds__close(&engine->tracker_fds);
	event_specs__deinit(&engine->tracker);

	kernel_symbols__deinit(&engine->symbols);
	perf_env__deinit(&engine->env);
	target__deinit(&engine->wide_target);
	target__deinit(&engine->target);
}
