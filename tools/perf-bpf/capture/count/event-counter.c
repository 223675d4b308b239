// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/event-counter.h"

#include "base/file.h"
#include "base/log.h"

#define MAX_SETTLE_MSEC 5000

/* What read() gives for the leader of a group. */
struct group_reading {
	u64 nr, enabled, running;
	u64 values[];
};

static int choose_cpus(struct event_counter *counter, const struct id_list *offered)
{
	struct id_list *cpus = &counter->target.cpus;
	int err = 0;

	if (!target__is_cpu_wide(&counter->target))
		return array__push(&cpus->ids, ANY_CPU);

	array__for_each(cpu, &offered->ids) {
		if (!counter->specs->cpus.ids.nr || id_list__has(&counter->specs->cpus, *cpu))
			err = err ?: array__push(&cpus->ids, *cpu);
	}
	return err;
}

int event_counter__init(struct event_counter *counter, struct event_spec *leader,
			const struct target *target, int cgroup)
{
	static const struct target_thread everyone = { ALL_THREADS, ALL_THREADS };
	struct target *own = &counter->target;

	*counter = (struct event_counter){ leader, max(leader->nr_members, 1U) };

	/* It counts for a whole package, and so for no thread and no cgroup. */
	if (event_spec__is_uncore(leader, NULL)) {
		own->threads.items = (struct target_thread *)&everyone;
		own->threads.nr = 1;
		return choose_cpus(counter, &leader->cpus);
	}

	own->threads = target->threads;
	own->is_workload = target->is_workload;
	if (cgroup >= 0 && target->cgroups.items[cgroup] >= 0) {
		own->cgroups.items = &target->cgroups.items[cgroup];
		own->cgroups.nr = 1;
	}
	return choose_cpus(counter, &target->cpus);
}

void event_counter__deinit(struct event_counter *counter)
{
	event_counter__unshare(counter);
	event_fds__close(&counter->fds);
	id_list__deinit(&counter->target.cpus);
	free(counter->last);
}

/* Software events are everywhere, so a failure to open one has another cause. */
static bool means_unsupported(const struct event_spec *spec, int err)
{
	if (spec->attr.type == PERF_TYPE_SOFTWARE || spec->attr.type == PERF_TYPE_TRACEPOINT)
		return false;
	return err == -ENOENT || err == -ENODEV || err == -ENXIO || err == -EOPNOTSUPP ||
	       err == -EINVAL;
}

static struct event_specs specs_of(struct event_spec *first, size_t nr)
{
	return (struct event_specs){ .all = { first, nr } };
}

static bool is_unsupported_alone(const struct event_counter *counter, struct event_spec *spec)
{
	struct event_fds opened __cleanup(event_fds__close) = {};
	struct event_specs alone = specs_of(spec, 1);
	bool is_member = spec->is_member;
	u32 nr_members = spec->nr_members;
	int err;

	spec->is_member = false;
	spec->nr_members = 0;
	err = event_fds__try_open(&opened, &alone, &counter->target);
	spec->is_member = is_member;
	spec->nr_members = nr_members;
	return means_unsupported(spec, err);
}

int event_counter__open(struct event_counter *counter)
{
	struct event_specs specs = specs_of(counter->specs, counter->nr_specs);
	const struct target *target = &counter->target;
	int err;

	array__for_each(spec, &specs.all) {
		spec->attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
					 PERF_FORMAT_TOTAL_TIME_RUNNING;
		spec->attr.inherit = !spec->no_inherit && !target__is_cpu_wide(target);
		spec->attr.disabled = !spec->is_member;
		spec->attr.enable_on_exec = !spec->is_member && target->is_workload;
	}

	err = event_fds__try_open(&counter->fds, &specs, target);
	array__for_each(spec, &specs.all) {
		if (err == -EXDEV || means_unsupported(spec, err))
			return 0;
	}

	/* Again, for the explanation. */
	if (err)
		err = event_fds__open(&counter->fds, &specs, target);
	if (err)
		return err;

	counter->last = calloc(counter->fds.all.nr, sizeof(*counter->last));
	if (!counter->last)
		return -ENOMEM;
	return target->is_workload ? 0 : event_fds__enable(&counter->fds);
}

static enum count_source source_of(const struct event_counter *counter, struct event_spec *spec)
{
	if (counter->shared)
		return SOURCE_SHARED;
	if (counter->fds.all.nr)
		return SOURCE_OWN;
	return is_unsupported_alone(counter, spec) ? SOURCE_UNSUPPORTED : SOURCE_NONE;
}

static size_t counts_per_spec(const struct event_counter *counter)
{
	if (counter->per_thread)
		return counter->target.threads.nr;
	return counter->per_cpu ? counter->target.cpus.ids.nr : 1;
}

size_t event_counter__nr_counts(const struct event_counter *counter)
{
	return counter->nr_specs * counts_per_spec(counter);
}

int event_counter__add_counts(struct event_counter *counter, struct counts *counts,
			      const struct count *like)
{
	struct count count = *like;

	if (array__reserve(&counts->all, event_counter__nr_counts(counter)))
		return -ENOMEM;

	for (u32 i = 0; i < counter->nr_specs; i++) {
		struct event_spec *spec = &counter->specs[i];

		count.source = like->source ?: source_of(counter, spec);
		count.name = spec->name;
		count.attr = &spec->attr;
		count.unit = event_spec__unit(spec, NULL);
		count.cgroup = counter->target.cgroups.nr ? counter->cgroup_name : NULL;

		for (size_t k = 0; k < counts_per_spec(counter); k++) {
			count.cpu = counter->per_cpu ? counter->target.cpus.ids.items[k] : ANY_CPU;
			count.tid = counter->per_thread ? counter->target.threads.items[k].tid : 0;
			counts->all.items[counts->all.nr++] = count;
		}
	}
	return 0;
}

size_t event_counter__count_index(const struct event_counter *counter, u32 spec, u32 cpu)
{
	size_t nr = counter->per_cpu ? counter->target.cpus.ids.nr : 1, index = 0;

	while (index + 1 < nr && counter->target.cpus.ids.items[index] != cpu)
		index++;
	return spec * nr + index;
}

/*
 * Retries: the kernel refuses to read a group while it is being copied to a new child, or removed
 * from one.
 */
static ssize_t read_settled(int fd, struct group_reading *group, size_t size)
{
	ssize_t len = read(fd, group, size);

	for (int waited = 0; len < 0 && errno == ECHILD && waited < MAX_SETTLE_MSEC; waited++) {
		usleep(NSEC_PER_MSEC / NSEC_PER_USEC);
		len = read(fd, group, size);
	}
	return len;
}

/*
 * The descriptors of a group's members follow that of its leader, which is @first. @counts is the
 * leader's count, and the members' are at even distances after it.
 */
static int read_group(struct event_counter *counter, size_t first, struct group_reading *group,
		      size_t size, struct count *counts)
{
	ssize_t len = read_settled(counter->fds.all.items[first].fd, group, size);

	if (len < 0)
		return pr_fail(last_error(), "cannot read %s: %m", counter->specs->name);

	/* A pinned event that lost its place on the PMU reads as an empty file. */
	for (u32 i = 0; i < (len ? group->nr : counter->nr_specs); i++) {
		struct count *count = &counts[i * counts_per_spec(counter)];

		if (len)
			count__advance(count, &counter->last[first + i],
				       (struct counter_reading){ group->values[i], group->enabled,
								 group->running });
		else
			count->source = SOURCE_NONE;
	}
	return 0;
}

int event_counter__read(struct event_counter *counter, struct count *counts)
{
	size_t size = sizeof(struct group_reading) + counter->nr_specs * sizeof(u64);
	struct group_reading *group __autofree = NULL;
	int err = 0;

	if (counter->shared)
		return event_counter__read_shared(counter, counts);

	group = malloc(size);
	if (!group)
		return -ENOMEM;
	for (size_t i = 0, index = 0; !err && i < counter->fds.all.nr; i++) {
		const struct event_fd *leader = &counter->fds.all.items[i];

		if (leader->spec)
			continue;

		/* The descriptors are in the order of the counts, but some threads may have none. */
		while ((counter->per_cpu && counts[index].cpu != leader->cpu) ||
		       (counter->per_thread && counts[index].tid != leader->tid))
			index++;
		err = read_group(counter, i, group, size, counts + index);
	}
	return err;
}
