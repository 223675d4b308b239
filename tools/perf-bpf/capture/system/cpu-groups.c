// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/cpu-groups.h"

#include <fcntl.h>
#include <stdio.h>
#include <strings.h>

#include "base/log.h"
#include "capture/system/kernfs.h"

#define CPU "/sys/devices/system/cpu/cpu%u"

void cpu_groups__deinit(struct cpu_groups *groups)
{
	array__for_each(group, &groups->all) {
		id_list__deinit(&group->cpus);
		id_list__deinit(&group->affinity);
	}
	array__deinit(&groups->all);
}

static size_t count_groups_with(const struct cpu_groups *groups, u32 cpu)
{
	size_t nr = 0;

	array__for_each(group, &groups->all)
		nr += id_list__has(&group->cpus, cpu);
	return nr;
}

static int add_group(struct cpu_groups *groups, const char *cpus, const char *affinity)
{
	struct cpu_group *group;

	if (array__push(&groups->all, (struct cpu_group){}))
		return -ENOMEM;
	group = &groups->all.items[groups->all.nr - 1];
	return id_list__parse(&group->cpus, cpus) ?: id_list__parse(&group->affinity, affinity);
}

/* A kernel without NUMA has no nodes, and all its CPUs are as near as each other. */
static int read_node_of(u32 cpu, char *list, size_t size)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	int err = kernfs__list(AT_FDCWD, &names, CPU, cpu);

	array__for_each(name, &names.words) {
		if (starts_with(*name, "node"))
			return kernfs__read_line(AT_FDCWD, list, size, CPU "/%s/cpulist", cpu,
						 *name);
	}
	return err ?: file__read_line("/sys/devices/system/cpu/online", list, size);
}

static int add_neighbours(struct cpu_groups *groups, const char *layout, u32 cpu)
{
	char list[4096];
	int err = 0;

	if (!*layout || !strcasecmp(layout, "cpu"))
		snprintf(list, sizeof(list), "%u", cpu);
	else if (!strcasecmp(layout, "core"))
		err = kernfs__read_line(AT_FDCWD, list, sizeof(list),
					CPU "/topology/thread_siblings_list", cpu);
	else if (!strcasecmp(layout, "package"))
		err = kernfs__read_line(AT_FDCWD, list, sizeof(list),
					CPU "/topology/core_siblings_list", cpu);
	else if (!strcasecmp(layout, "numa"))
		err = read_node_of(cpu, list, sizeof(list));
	else
		return -EINVAL;

	if (err)
		return pr_fail(-EIO, "cannot find the %s of CPU %u in sysfs: %s; use --threads=cpu",
			       layout, cpu, strerror(-err));
	return add_group(groups, list, list);
}

static bool have_any_in_common(const struct id_list *a, const struct id_list *b)
{
	array__for_each(id, &a->ids) {
		if (id_list__has(b, *id))
			return true;
	}
	return false;
}

static int add_given(struct cpu_groups *groups, const char *layout, const struct id_list *cpus)
{
	char *copy __autofree = strdup(layout), *rest = copy;

	if (!copy)
		return -ENOMEM;
	for (char *affinity; (affinity = strsep(&rest, ":"));) {
		const char *list = strsep(&affinity, "/");
		int err = affinity ? add_group(groups, list, affinity) : -EINVAL;

		if (err)
			return err;
		if (!have_any_in_common(cpus, &groups->all.items[groups->all.nr - 1].cpus))
			return pr_fail(-ENODEV,
				       "none of the CPUs %s in --threads is recorded; leave them out",
				       list);
	}
	return 0;
}

int cpu_groups__init(struct cpu_groups *groups, const char *layout, const struct id_list *cpus)
{
	bool is_given = strchr(layout, '/');
	int err = is_given ? add_given(groups, layout, cpus) : 0;

	array__for_each(cpu, &cpus->ids) {
		if (!err && !is_given && !count_groups_with(groups, *cpu))
			err = add_neighbours(groups, layout, *cpu);
		if (!err && count_groups_with(groups, *cpu) != 1)
			return pr_fail(-EINVAL,
				       "--threads must give CPU %u to just one thread; mend the list, or use -C",
				       *cpu);
	}
	if (err == -EINVAL)
		pr_err("bad value '%s' for --threads; give cpu, core, package, numa, or such as 0-3/0:4-7/4",
		       layout);
	return err;
}
