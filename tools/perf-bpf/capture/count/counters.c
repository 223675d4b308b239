// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/counters.h"

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/count/prog-counters.h"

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

void counters_opts__prepare(struct counters_opts *opts)
{
	array__for_each(spec, &opts->events.all) {
		spec->attr.exclude_guest &= !counts_guests(spec);
		spec->attr.sample_period = 0;
		spec->attr.freq = false;
		spec->no_inherit |= opts->no_inherit;
		spec->uses_bpf |= opts->shares_all;
	}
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
	counter->per_cpu = opts->per_cpu;

	if (!err && !opts->progs.words.nr && wants_sharing(counter))
		err = fd_limit__check(1) ?:
			      event_counter__share(counter, &opts->sharing, &opts->events);
	return err || counter->shared ? err : event_counter__open(counter);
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
				err = add_counter(counters, opts, &specs[i], cgroup);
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

int counters__read(struct counters *counters)
{
	struct count *counts = counters->counts.all.items;
	int err = 0;

	array__for_each(count, &counters->counts.all) {
		count->sum = (struct counter_reading){};
		count->estimate = 0;
	}

	if (counters->progs)
		return prog_counters__read(counters->progs, counters);
	array__for_each(counter, &counters->all) {
		if (!err && counts)
			err = event_counter__read(counter, counts + counter->first_count);
	}
	return err;
}
