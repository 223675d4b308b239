// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/counters.h"

#include <sys/resource.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/count/prog-counters.h"
#include "capture/system/clock.h"
#include "capture/system/kernfs.h"

void counters_opts__deinit(struct counters_opts *opts)
{
	event_specs__deinit(&opts->events);
	target_opts__deinit(&opts->target);
	word_list__deinit(&opts->progs);
}

/*
 * In perf, any modifier but :u, :p and :H clears exclude_guest. A shared counter is found by its
 * attr, so we must do the same.
 */
static bool counts_guests(const struct event_spec *spec)
{
	const char *modifiers = strrchr(spec->name, ':') ?: strrchr(spec->name, '/');

	return modifiers && (spec->has_level || spec->uses_bpf) && !strpbrk(modifiers, "upPH");
}

int counters_opts__prepare(struct counters_opts *opts)
{
	array__for_each(spec, &opts->events.all) {
		spec->attr.exclude_guest &= !counts_guests(spec);
		spec->attr.sample_period = 0;
		spec->attr.freq = false;
		spec->no_inherit |= opts->no_inherit;
		spec->uses_bpf |= opts->shares_all && !attr__time_event(&spec->attr);
	}
	if (opts->cpu_type) {
		int err = event_specs__keep_core_kind(&opts->events, opts->cpu_type);

		if (err)
			return err;
	}
	return event_specs__set_levels(&opts->events, &opts->levels);
}

static bool wants_sharing(const struct event_counter *counter)
{
	for (u32 i = 0; i < counter->nr_specs; i++) {
		if (counter->specs[i].uses_bpf)
			return true;
	}
	return false;
}

/* The names are side by side, each with its NUL. */
static const char *cgroup_name(const struct counters *counters, int index)
{
	const char *name = counters->cgroup_names;

	while (index-- > 0)
		name += strlen(name) + 1;
	return name;
}

static int add_counter(struct counters *counters, struct counters_opts *opts,
		       struct event_spec *leader, int cgroup)
{
	struct event_counter *counter;
	int err;

	if (array__reserve(&counters->all, 1))
		return -ENOMEM;
	counter = &counters->all.items[counters->all.nr++];
	err = event_counter__init(counter, leader, &counters->target, cgroup);
	counter->cgroup_name = cgroup_name(counters, cgroup);
	counter->per_cpu = opts->per_cpu && target__is_cpu_wide(&counters->target);
	counter->per_thread = opts->per_thread && !target__is_cpu_wide(&counter->target);

	if (!err && !opts->progs.words.nr && wants_sharing(counter))
		err = fd_limit__check(1) ?:
			      event_counter__share(counter, &opts->sharing, &opts->events);
	return err || counter->shared ? err : event_counter__open(counter);
}

/* As in perf, the members of a group with :W are counted one by one if they cannot be together. */
static int add_group(struct counters *counters, struct counters_opts *opts,
		     struct event_spec *leader, int cgroup)
{
	int err = add_counter(counters, opts, leader, cgroup);
	struct event_counter *counter;

	if (err || !leader->is_weak || leader->nr_members < 2)
		return err;
	counter = &counters->all.items[counters->all.nr - 1];
	if (counter->fds.all.nr)
		return 0;

	event_counter__deinit(counter);
	counters->all.nr--;
	while (leader->nr_members)
		leader[--leader->nr_members].is_member = false;
	return add_counter(counters, opts, leader, cgroup);
}

static int add_counters(struct counters *counters, struct counters_opts *opts)
{
	size_t nr_cgroups = counters->target.cgroups.nr;
	struct event_spec *specs = opts->events.all.items;
	int err = 0;

	if (!opts->in_each_cgroup && nr_cgroups > opts->events.all.nr)
		return pr_fail(-EINVAL, "-G names more cgroups than there are events; "
					"--for-each-cgroup counts every event in each");

	for (size_t round = 0; round < (opts->in_each_cgroup ? nr_cgroups : 1); round++) {
		for (size_t i = 0; !err && i < opts->events.all.nr; i++) {
			int cgroup = target__cgroup_index(&counters->target, i);

			if (opts->in_each_cgroup)
				cgroup = round;
			if (!specs[i].is_member)
				err = add_group(counters, opts, &specs[i], cgroup);
		}
	}
	return err;
}

static int split_cgroup_names(struct counters *counters, const char *list)
{
	counters->cgroup_names = strdup(list ?: "");
	for (char *rest = counters->cgroup_names; rest;)
		strsep(&rest, ",");
	return counters->cgroup_names ? 0 : -ENOMEM;
}

/* Each event has the threads in the same order, so one event's names serve the next. */
static void name_threads(struct counters *counters)
{
	int proc __autoclose = kernfs__open_proc();
	size_t nr = counters->target.threads.nr;
	char comm[2 * COMM_SIZE];

	array__for_each(count, &counters->counts.all) {
		size_t index = count - counters->counts.all.items;

		if (!count->tid)
			continue;
		if (index >= nr && (count - nr)->tid == count->tid)
			memcpy(count->comm, (count - nr)->comm, COMM_SIZE);
		else if (!kernfs__read_line(proc, comm, sizeof(comm), "%u/comm", count->tid))
			memcpy(count->comm, comm, strnlen(comm, COMM_SIZE - 1));
	}
}

int counters__open(struct counters *counters, struct counters_opts *opts, pid_t workload)
{
	bool in_progs = opts->progs.words.nr;
	int err = target__init(&counters->target, &opts->target, in_progs ? 0 : workload);

	err = err ?: split_cgroup_names(counters, opts->target.cgroups);
	if (!err && in_progs)
		err = prog_counters__choose(&counters->progs, &opts->progs);
	err = err ?: add_counters(counters, opts);
	if (err || in_progs)
		return err ?: prog_counters__attach(counters->progs, counters, opts->per_cpu);

	array__for_each(counter, &counters->all) {
		counter->first_count = counters->counts.all.nr;
		if (!err)
			err = event_counter__add_counts(counter, &counters->counts,
							&(struct count){});
	}
	if (opts->per_thread)
		name_threads(counters);
	return err;
}

void counters__close(struct counters *counters)
{
	prog_counters__delete(counters->progs);
	array__for_each(counter, &counters->all)
		event_counter__deinit(counter);
	array__deinit(&counters->all);
	array__deinit(&counters->counts.all);
	free(counters->cgroup_names);
	target__deinit(&counters->target);
	*counters = (struct counters){};
}

static int add_readings(struct counters *counters)
{
	struct count *counts = counters->counts.all.items;
	int err = 0;

	if (counters->progs)
		return prog_counters__read(counters->progs, counters);
	array__for_each(counter, &counters->all) {
		if (!err && counts)
			err = event_counter__read(counter, counts + counter->first_count);
	}
	return err;
}

static u64 nsec_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

/* A time belongs to no CPU or thread. As in perf, an event's first count has it all. */
static void add_times(struct counters *counters)
{
	u64 now[NR_TIME_EVENTS] = { [TIME_EVENT_DURATION] = now_nsec() };
	struct rusage usage = {};

	getrusage(RUSAGE_CHILDREN, &usage);
	now[TIME_EVENT_USER] = nsec_of(usage.ru_utime);
	now[TIME_EVENT_SYSTEM] = nsec_of(usage.ru_stime);

	array__for_each(count, &counters->counts.all) {
		enum time_event kind = attr__time_event(count->attr);

		if (!kind)
			continue;
		if (count == counters->counts.all.items || !count__has_same_event(count, count - 1))
			count->sum.value += now[kind] - counters->last_times[kind];
		count->sum.enabled = count->sum.running = count->sum.value;
		count->estimate = (double)count->sum.value;
	}
	memcpy(counters->last_times, now, sizeof(now));
}

/* Brings the counts up to date, but for those that are disabled. */
static int catch_up(struct counters *counters)
{
	ARRAY(struct count) kept __autofree_array = {};
	size_t next = 0;
	int err;

	array__for_each(count, &counters->counts.all) {
		if (counters->was_read)
			count__clear(count);
		count->was_disabled &= count->is_disabled;
		if (count->is_disabled && array__push(&kept, *count))
			return -ENOMEM;
	}
	counters->was_read = false;

	err = add_readings(counters);
	add_times(counters);
	array__for_each(count, &counters->counts.all) {
		if (count->is_disabled && next < kept.nr)
			*count = kept.items[next++];
	}
	return err;
}

int counters__read(struct counters *counters)
{
	int err = catch_up(counters);

	counters->was_read = true;
	return err;
}

int counters__switch(struct counters *counters, const char *name, bool on)
{
	bool is_known = !name, has_caught_up = false;
	int err = 0;

	array__for_each(count, &counters->counts.all) {
		if (name && !streq(count->name, name))
			continue;
		is_known = true;
		if (count->is_disabled != on)
			continue;
		if (!has_caught_up)
			err = catch_up(counters);
		has_caught_up = true;
		count->is_disabled = !on;
	}
	return is_known ? err : -ENOENT;
}
