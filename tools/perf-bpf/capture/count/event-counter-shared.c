// SPDX-License-Identifier: GPL-2.0-only
/* Counters that libbperf shares with other tools. */
#include <bpf_perf.h>

#include "base/log.h"
#include "capture/count/event-counter.h"

static const char *why_unshareable(const struct event_counter *counter)
{
	const struct event_spec *spec = counter->specs;

	if (counter->nr_specs > 1)
		return "it leads a group";
	if (counter->per_thread && counter->target.threads.nr > 1)
		return "its threads are counted one by one";
	if (spec->filter)
		return "it has a filter";
	if (event_spec__is_uncore(spec, NULL))
		return "it is an uncore event";
	if (spec->attr.type == PERF_TYPE_BREAKPOINT)
		return "it is a breakpoint";
	return NULL;
}

/*
 * libbperf lists a process's threads itself, after it has begun to follow forks, so that none is
 * missed.
 */
static int list_tasks(const struct target *target, struct id_list *pids, struct id_list *tids)
{
	u32 last_pid = 0;
	int err = 0;

	array__for_each(thread, &target->threads) {
		if (!thread->may_vanish)
			err = err ?: array__push(&tids->ids, thread->tid);
		else if (thread->pid != last_pid)
			err = err ?: array__push(&pids->ids, last_pid = thread->pid);
	}
	return err;
}

static int open_shared(struct event_counter *counter, const struct sharing_opts *sharing,
		       struct bperf_error *error)
{
	struct id_list pids __cleanup(id_list__deinit) = {}, tids __cleanup(id_list__deinit) = {};
	union full_attr full = counter->specs->full_attr;
	const struct target *target = &counter->target;
	struct bperf_opts opts = {
		.sz = sizeof(opts),
		.cgroup_fd = target->cgroups.nr ? target->cgroups.items[0] : 0,
		.flags = (counter->specs->no_inherit ? BPERF_F_NO_INHERIT : 0) |
			 (target->is_workload ? BPERF_F_START_ON_EXEC : 0),
		.attr_map = sharing->attr_map,
		.lock_timeout_ms = sharing->lock_timeout_ms,
	};
	int err;

	if (target__is_cpu_wide(target)) {
		opts.cpus = target->cpus.ids.items;
		opts.nr_cpus = target->cpus.ids.nr;
	} else if (list_tasks(target, &pids, &tids)) {
		return -ENOMEM;
	}
	opts.pids = pids.ids.items;
	opts.nr_pids = pids.ids.nr;
	opts.tids = tids.ids.items;
	opts.nr_tids = tids.ids.nr;

	err = bperf__open(&counter->shared, &full.attr, &opts, error);
	if (err != -EINVAL || error->step != BPERF_STEP_EVENT || !full.attr.exclude_guest)
		return err;

	/* Some PMUs, such as msr, refuse to exclude anything. */
	full.attr.exclude_guest = false;
	return bperf__open(&counter->shared, &full.attr, &opts, error);
}

/*
 * Whether to fail rather than fall back. We fail on the user's mistakes, and fall back if the
 * machine or our rights fall short.
 */
static bool is_fatal(int err, const struct bperf_error *error, const struct sharing_opts *opts)
{
	return error->step == BPERF_STEP_LOCK ||
	       (error->step == BPERF_STEP_ATTR_MAP && (err == -EPROTO || opts->attr_map));
}

static bool holds_for_all_events(int err, const struct bperf_error *error)
{
	if (error->step == BPERF_STEP_EVENT)
		return err == -EACCES || err == -EPERM;
	return error->step != BPERF_STEP_ENTRY && err != -E2BIG;
}

int event_counter__share(struct event_counter *counter, const struct sharing_opts *opts,
			 struct event_specs *all)
{
	const char *reason = why_unshareable(counter);
	struct bperf_error error = {};
	int err = 0;

	if (!counter->target.cpus.ids.nr)
		return 0;
	if (!reason)
		err = open_shared(counter, opts, &error);
	if (!reason && !err) {
		pr_debug("sharing %s", counter->specs->name);
		counter->last = calloc(counter->target.cpus.ids.nr, sizeof(*counter->last));
		return counter->last ? 0 : -ENOMEM;
	}
	if (err == -ENOMEM)
		return err;
	if (err && is_fatal(err, &error, opts))
		return pr_fail(err, "%s", error.text);

	for (u32 i = 0; i < counter->nr_specs; i++)
		counter->specs[i].uses_bpf = false;

	if (err && holds_for_all_events(err, &error)) {
		array__for_each(spec, &all->all)
			spec->uses_bpf = false;
		pr_warn("counting the ordinary way: %s", error.text);
	} else if (reason || error.step != BPERF_STEP_EVENT) {
		pr_warn("counting %s the ordinary way: %s", counter->specs->name,
			reason ?: error.text);
	}
	return 0;
}

static struct counter_reading convert(struct bperf_reading reading)
{
	return (struct counter_reading){ reading.counter, reading.enabled, reading.running };
}

static int read_cpus(struct event_counter *counter, struct count *counts)
{
	const struct id_list *cpus = &counter->target.cpus;
	size_t nr = cpus->ids.items[cpus->ids.nr - 1] + 1;
	struct bperf_reading *by_cpu __autofree = calloc(nr, sizeof(*by_cpu));
	int err = by_cpu ? bperf__read_cpus(counter->shared, by_cpu, nr) : -ENOMEM;

	for (size_t i = 0; !err && i < cpus->ids.nr; i++)
		count__advance(&counts[counter->per_cpu ? i : 0], &counter->last[i],
			       convert(by_cpu[cpus->ids.items[i]]));
	return err;
}

static int read_tasks(struct event_counter *counter, struct count *count)
{
	struct bperf_reading sum;
	int err = bperf__read(counter->shared, &sum);

	if (!err)
		count__advance(count, counter->last, convert(sum));
	return err;
}

int event_counter__read_shared(struct event_counter *counter, struct count *counts)
{
	int err = target__is_cpu_wide(&counter->target) ? read_cpus(counter, counts) :
							  read_tasks(counter, counts);

	if (err && err != -ENOMEM)
		pr_err("cannot read the shared %s: %s", counter->specs->name, strerror(-err));
	return err;
}

void event_counter__unshare(struct event_counter *counter)
{
	long missed = counter->shared ? bperf__missed_tasks(counter->shared) : 0;

	if (missed > 0)
		pr_warn("%s leaves out %ld tasks, as too many were alive at once; count a cgroup (-G)",
			counter->specs->name, missed);
	bperf__close(take_pointer(counter->shared));
}
