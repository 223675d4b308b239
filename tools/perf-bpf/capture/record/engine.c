// SPDX-License-Identifier: GPL-2.0-only
/* The engine at work: what it gives to a sink, and in which order. */
#include "capture/record/engine.h"

#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/event/sample-cost.h"
#include "capture/synth/cgroups.h"
#include "capture/synth/synth.h"
#include "capture/system/privilege.h"

int engine__track_tasks(struct engine *engine)
{
	return engine->target.is_workload ? 0 : event_fds__enable(&engine->tracker_fds);
}

static int give_progs(struct engine *engine, struct bpf_updates *updates,
		      const struct engine_sink *sink)
{
	int err = engine->finder ?
			  object_finder__follow(engine->finder, updates, &engine->env.events) :
			  0;

	return err ?: sink->add_progs(sink->ctx, updates);
}

static int give_inlines(struct engine *engine, const struct engine_sink *sink, bool again)
{
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};
	int err = engine->finder ? object_finder__take(engine->finder, &updates.env, again) : 0;

	return err || !updates.env.nr_inlines ? err : sink->add_progs(sink->ctx, &updates);
}

static int describe_progs(struct engine *engine, struct loaded_prog_iter *iter,
			  const struct engine_sink *sink)
{
	int err = 0;

	while (!err && !iter->is_over) {
		struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};

		err = loaded_prog_iter__next(iter, &updates) ?: give_progs(engine, &updates, sink);
	}
	return err ?: give_inlines(engine, sink, true);
}

static int describe_kernel(struct engine *engine, const struct engine_sink *sink)
{
	const struct event *event = engine__first_event(engine);
	struct buf records __autobuf = {}, facts __autobuf = {};
	int err = event->attr.cgroup && !engine->opts->no_tasks && !engine->opts->synth.no_cgroups ?
			  synthesize_cgroups(event, &records, &facts) :
			  0;

	err = err ?: kernel_symbols__wait(&engine->symbols);
	err = err   ?:
		      synthesize_kernel(&engine->symbols, &engine->env, !engine->opts->no_build_ids,
					&records);
	if (!err && facts.len)
		err = sink->add_facts(sink->ctx, &facts);
	return err ?: records.err ?: sink->add_kernel(sink->ctx, &records);
}

/* Trampolines are only in kallsyms, and so are the programs if we may not list those. */
static int describe_other_bpf_code(struct engine *engine, const struct loaded_prog_iter *iter,
				   const struct engine_sink *sink)
{
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};
	struct buf text __autobuf = {};
	int err;

	if (!iter->has_stubs && !iter->is_refused)
		return 0;
	err = kernel_symbols__read_rest(&engine->symbols, &text);
	err = err ?: loaded_prog_iter__add_symbols(iter, &text, &updates.records);
	return err ?: sink->add_progs(sink->ctx, &updates);
}

static void say_what_is_missing(const struct engine *engine, const struct loaded_prog_iter *iter)
{
	struct privilege privilege = privilege__probe();
	const char *unnamed = "the kernel will have no names";

	if (!engine__samples_kernel(engine) || engine->opts->no_code)
		return;
	if (engine->watch)
		unnamed = "the kernel and the BPF programs that are already loaded will have no "
			  "names, and no program its JIT code";

	if (!engine->symbols.start)
		pr_warn("%s: %s", unnamed, privilege__why_no_addresses(&privilege));
	if (iter->is_refused)
		pr_warn("BPF programs will have no code or lines to annotate: %s",
			privilege__why_no_programs(&privilege));
	if (engine->watch && privilege.is_jit_off)
		pr_warn("BPF programs cannot be told apart: " WHY_NO_JIT);
}

int engine__describe(struct engine *engine, const struct engine_sink *sink)
{
	struct loaded_prog_iter iter = { .event = engine__first_event(engine) };
	const struct engine_opts *opts = engine->opts;
	int err;

	/* Modules and trampolines may have come and gone since the last time. */
	if (engine->has_described && !opts->no_code) {
		kernel_symbols__deinit(&engine->symbols);
		kernel_symbols__start(&engine->symbols,
				      opts->sampling.sample_type & PERF_SAMPLE_ADDR);
	}

	/* Programs first, while another thread is reading the kernel's symbols. */
	err = engine->watch ? describe_progs(engine, &iter, sink) : 0;
	err = err ?: describe_kernel(engine, sink) ?: describe_other_bpf_code(engine, &iter, sink);

	if (!err && !engine->has_described)
		say_what_is_missing(engine, &iter);
	engine->has_described = true;
	return err;
}

static int start_inventory(struct engine *engine)
{
	struct engine_opts *opts = engine->opts;
	int err;

	/* Without the right to list programs, it is started only to say why statistics are refused. */
	if (!engine->watch || opts->no_inventory ||
	    (bpf__may_list_progs() && opts->inventory.run_stats != RUN_STATS_FULL_TIME))
		return 0;
	if (opts->sampling.for_billing)
		opts->inventory.nsec_per_sample = event_spec__sample_cost(opts->events.all.items);

	/* Only a snapshot tells how much time its samples cover. */
	opts->inventory.starts_paused = opts->sampling.is_delayed ||
					engine__first_event(engine)->attr.write_backward;
	err = inventory__start(&engine->inventory, engine->lister, &opts->inventory);
	return err ?: load_queue__deliver_to(&engine->loads, engine->inventory);
}

int engine__start(struct engine *engine)
{
	int err = start_inventory(engine);

	if (err || engine->target.is_workload || engine->opts->sampling.is_delayed)
		return err;
	return event_fds__enable(&engine->fds);
}

int engine__switch(struct engine *engine, const char *name, bool on)
{
	const struct event *first = engine__first_event(engine);
	int err = event_fds__switch(&engine->fds, &engine->opts->events, name, on);

	if (!err && engine->inventory && !first->attr.write_backward &&
	    (!name || streq(name, first->name)))
		inventory__pause(engine->inventory, !on);
	return err;
}

static int drain_progs(struct engine *engine, const struct engine_sink *sink)
{
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};

	if (!engine->watch)
		return 0;
	return bpf_watch__take(engine->watch, &updates) ?: give_progs(engine, &updates, sink);
}

static int drain_facts(struct engine *engine, const struct engine_sink *sink)
{
	struct buf entries __autobuf = {};

	if (engine->inventory)
		inventory__take(engine->inventory, &entries);
	return entries.err ?: entries.len ? sink->add_facts(sink->ctx, &entries) : 0;
}

struct sample_tap {
	struct engine *engine;
	const struct engine_sink *sink;
};

static int give_record(void *ctx, const struct perf_event_header *record)
{
	const struct sample_tap *tap = ctx;
	const u8 *bytes = (const u8 *)record;
	const struct event *event = NULL;
	struct sample sample;

	if (tap->engine->finder && record->type == PERF_RECORD_SAMPLE &&
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		event = event_list__of_sample(&tap->engine->env.events, bytes, record->size);
	if (event && sample__parse(&sample, event, bytes, record->size))
		object_finder__add_sample(tap->engine->finder, &sample);
	return tap->sink->add_record(tap->sink->ctx, record);
}

static int drain_rings(struct engine *engine, const struct engine_sink *sink)
{
	if (engine->finder && object_finder__wants_samples(engine->finder))
		return rings__drain(&engine->rings, give_record,
				    &(struct sample_tap){ engine, sink });
	return rings__drain(&engine->rings, sink->add_record, sink->ctx);
}

int engine__drain(struct engine *engine, const struct engine_sink *sink)
{
	int err;

	/*
	 * A program is loaded before it is sampled. So if we first note how far the rings are filled and
	 * then take the programs, the sink knows every program in the samples up to that mark.
	 */
	rings__acknowledge(&engine->rings);
	rings__mark(&engine->rings);
	err = drain_progs(engine, sink);
	err = err ?: drain_rings(engine, sink);
	err = err ?: give_inlines(engine, sink, false);
	return err ?: drain_facts(engine, sink);
}

/*
 * A busy CPU's ring reaches less far back than an idle one's. A snapshot that kept all of each would
 * understate what ran on the busy CPU, so it starts where the shortest of the full rings does.
 */
struct snapshot {
	const struct event_list *events;
	u64 start;
};

static u64 time_of(const struct snapshot *snapshot, const struct perf_event_header *record)
{
	const u8 *bytes = (const u8 *)record;
	const struct event *event;
	struct sideband parsed;

	if (record->type != PERF_RECORD_SAMPLE)
		return sideband__parse(&parsed, snapshot->events, bytes, record->size) ?
			       parsed.id.time :
			       0;
	event = event_list__of_sample(snapshot->events, bytes, record->size);
	return event && record->size >= event->layout.fixed_size ?
		       load_u64(bytes + event->layout.time, false) :
		       0;
}

static int start_no_sooner_than(void *ctx, const struct perf_event_header *record)
{
	struct snapshot *snapshot = ctx;

	snapshot->start = max(snapshot->start, time_of(snapshot, record));
	return 0;
}

/* The inventory, which counts that time for other events, cannot know what the rings still held. */
static int give_sampled_time(const struct engine *engine, u64 nsec, const struct engine_sink *sink)
{
	struct buf fact __autobuf = {};

	if (!engine->inventory || !engine__first_event(engine)->attr.write_backward)
		return 0;
	fact__write_clocks(nsec, 0, &fact);
	return fact.err ?: sink->add_facts(sink->ctx, &fact);
}

int engine__snapshot(struct engine *engine, const struct engine_sink *sink)
{
	struct snapshot snapshot = { &engine->env.events };
	const struct perf_event_header *record;
	struct buf records __autobuf = {};
	u64 first = U64_MAX, last = 0;
	int err = 0;

	if (engine__overwrites(engine))
		err = rings__snapshot(&engine->backward_rings, &records, start_no_sooner_than,
				      &snapshot);

	/* After the copy, so that the sink knows every program in it. */
	err = err ?: engine__drain(engine, sink);

	for (size_t at = 0; !err && at < records.len; at += record->size) {
		u64 time;

		record = (const void *)(records.data + at);
		time = time_of(&snapshot, record);

		/* Such a ring is never full. It has lost records only while we copied it. */
		if (record->type == PERF_RECORD_LOST || time < snapshot.start)
			continue;
		first = min(first, time);
		last = max(last, time);
		err = give_record(&(struct sample_tap){ engine, sink }, record);
	}
	return err || last <= first ? err : give_sampled_time(engine, last - first, sink);
}

int engine__stop(struct engine *engine, const struct engine_sink *sink)
{
	int err = event_fds__disable(&engine->fds) ?: event_fds__disable(&engine->tracker_fds);

	if (engine->inventory) {
		load_queue__deliver_to(&engine->loads, NULL);
		inventory__stop(engine->inventory);
	}
	err = err ?: engine__snapshot(engine, sink);
	if (err || !engine->finder)
		return err;
	object_finder__finish(engine->finder);
	return give_inlines(engine, sink, false);
}

int engine__reopen_cpus(struct engine *engine, const struct engine_sink *sink)
{
	struct loaded_prog_iter iter = { .event = engine__first_event(engine) };

	/* Nobody has been listening for loads on a new CPU. */
	return engine__replace_events(engine) ?: describe_progs(engine, &iter, sink);
}

void engine__end_interval(struct engine *engine)
{
	if (engine->inventory)
		inventory__read(engine->inventory);
}

int engine__restate_facts(struct engine *engine, const struct engine_sink *sink)
{
	if (engine->inventory)
		inventory__restate(engine->inventory);
	return drain_facts(engine, sink);
}

u64 engine__count_lost(const struct engine *engine)
{
	/* Reading an event interrupts its CPU, so do not ask without cause. */
	if (!engine->rings.may_have_filled)
		return 0;
	return event_fds__count_lost(&engine->fds, &engine->opts->events) +
	       event_fds__count_lost(&engine->tracker_fds, &engine->tracker);
}
