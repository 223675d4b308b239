// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/host-topology.h"

#include <fcntl.h>
#include <stdio.h>

#include "capture/synth/host.h"
#include "capture/system/kernfs.h"
#include "data/feature.h"

#define CPUS "/sys/devices/system/cpu"
#define CACHE_FEATURE_VERSION 1

static s32 number_in(int folder, const char *file, s32 otherwise)
{
	char line[32];

	return kernfs__read_line(folder, line, sizeof(line), "%s", file) ? otherwise :
									   strtol(line, NULL, 10);
}

static void add_string(int folder, const char *file, struct buf *out)
{
	char line[64];

	feature__write_string(kernfs__read_line(folder, line, sizeof(line), "%s", file) ? "" : line,
			      out);
}

/* perf's readers count on the caches being in order of level. */
struct cache_list {
	struct buf by_level[MAX_CACHE_LEVEL + 1];
	u32 nr;
};

/* A cache that CPUs share is in the folder of each, and is added for the first. */
static void add_cache(struct cache_list *list, int folder, u32 cpu)
{
	u32 level = number_in(folder, "level", -1);
	char cpus[4096];
	struct buf *out;

	if (level > MAX_CACHE_LEVEL ||
	    kernfs__read_line(folder, cpus, sizeof(cpus), "shared_cpu_list") ||
	    strtoul(cpus, NULL, 10) != cpu)
		return;

	out = &list->by_level[level];
	buf__u32(out, level);
	buf__u32(out, number_in(folder, "coherency_line_size", 0));
	buf__u32(out, number_in(folder, "number_of_sets", 0));
	buf__u32(out, number_in(folder, "ways_of_associativity", 0));
	add_string(folder, "type", out);
	add_string(folder, "size", out);
	feature__write_string(cpus, out);
	list->nr++;
}

static void add_caches(struct cache_list *list, u32 cpu)
{
	char path[80];

	for (u32 index = 0;; index++) {
		int folder __autoclose = -1;

		snprintf(path, sizeof(path), CPUS "/cpu%u/cache/index%u", cpu, index);
		folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (folder < 0)
			return;
		add_cache(list, folder, cpu);
	}
}

int perf_env__describe_host_with_caches(struct perf_env *env)
{
	struct buf *section = &env->sections[FEATURE_CACHE];
	int err = perf_env__describe_host(env);
	struct cache_list list = {};

	for (u32 cpu = 0; !err && cpu < env->nr_cpus_available; cpu++)
		add_caches(&list, cpu);

	if (list.nr) {
		buf__u32(section, CACHE_FEATURE_VERSION);
		buf__u32(section, list.nr);
	}
	for (struct buf *part = list.by_level; part <= &list.by_level[MAX_CACHE_LEVEL]; part++) {
		buf__add(section, part->data, part->len);
		err = err ?: part->err;
		buf__deinit(part);
	}
	return err ?: section->err;
}

int topology__of_host(struct topology *topology)
{
	struct perf_env env __cleanup(perf_env__deinit) = {};
	int err = perf_env__describe_host_with_caches(&env) ?: topology__read(topology, &env);
	char path[80];

	for (u32 cpu = 0; cpu < topology->cpus.nr; cpu++) {
		snprintf(path, sizeof(path), CPUS "/cpu%u/topology/cluster_id", cpu);
		topology->cpus.items[cpu].cluster = number_in(AT_FDCWD, path, -1);

		/* To a kernel without NUMA, the machine is one node. */
		if (!topology->has_nodes)
			topology->cpus.items[cpu].node = 0;
	}
	topology->has_clusters = topology->has_nodes = true;
	return err;
}
