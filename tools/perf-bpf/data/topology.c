// SPDX-License-Identifier: GPL-2.0-only
#include "data/topology.h"

#include "data/feature.h"

/* A recording of counts has 16 bits for a CPU's number. */
#define MAX_CPUS 0xffff

/* Every CPU is in one node and in a few caches, so longer lists than these make no sense. */
#define MAX_LISTED_CPUS (16 * MAX_CPUS)

static const struct cpu_place nowhere = { -1, -1, -1, -1, -1, { -1, -1, -1, -1, -1 } };

static struct cursor section_of(const struct perf_env *env, enum feature_bit bit)
{
	return cursor__over(env->sections[bit].data, env->sections[bit].len, env->events.swap);
}

static void skip_siblings(struct cursor *in)
{
	const char *cpus;
	u32 nr = 0;

	cursor__u32(in, &nr);
	while (nr && feature__read_string(in, &cpus))
		nr--;
}

static int read_cores(struct topology *topology, const struct perf_env *env)
{
	struct cursor in = section_of(env, FEATURE_CPU_TOPOLOGY);
	struct cpu_place place = nowhere;
	u32 core, socket, die;

	skip_siblings(&in);
	skip_siblings(&in);
	while (topology->cpus.nr < min(env->nr_cpus_available, (u32)MAX_CPUS) &&
	       cursor__u32(&in, &core) && cursor__u32(&in, &socket)) {
		place.core = (s32)core;
		place.socket = (s32)socket;
		if (array__push(&topology->cpus, place))
			return -ENOMEM;
	}

	/* A machine that does not number its dies has one in each socket. */
	skip_siblings(&in);
	array__for_each(cpu, &topology->cpus)
		cpu->die = cursor__u32(&in, &die) && die != U32_MAX ? (s32)die : 0;
	return 0;
}

/* Leaves @cpus with those of the list that the machine has. A node may have none. */
static int parse_cpus(const struct topology *topology, const char *list, struct id_list *cpus,
		      size_t *nr_listed)
{
	int err = id_list__parse(cpus, list);

	*nr_listed += cpus->ids.nr;
	while (cpus->ids.nr && (err || cpus->ids.items[cpus->ids.nr - 1] >= topology->cpus.nr))
		cpus->ids.nr--;
	return err == -ENOMEM ? err : 0;
}

static int read_nodes(struct topology *topology, struct cursor in)
{
	size_t nr_listed = 0;
	u32 nr = 0, node;
	const char *list;

	cursor__u32(&in, &nr);
	while (nr-- && nr_listed < MAX_LISTED_CPUS && cursor__u32(&in, &node) &&
	       cursor__skip(&in, 2 * sizeof(u64)) && feature__read_string(&in, &list)) {
		struct id_list cpus __cleanup(id_list__deinit) = {};

		if (parse_cpus(topology, list, &cpus, &nr_listed))
			return -ENOMEM;
		array__for_each(cpu, &cpus.ids)
			topology->cpus.items[*cpu].node = (s32)node;
		topology->has_nodes = true;
	}
	return 0;
}

static int read_caches(struct topology *topology, struct cursor in)
{
	const char *type, *size, *list;
	size_t nr_listed = 0;
	u32 nr = 0, level;

	if (cursor__skip(&in, sizeof(u32)))
		cursor__u32(&in, &nr);
	while (nr-- && nr_listed < MAX_LISTED_CPUS && cursor__u32(&in, &level) &&
	       level <= MAX_CACHE_LEVEL && cursor__skip(&in, 3 * sizeof(u32)) &&
	       feature__read_string(&in, &type) && feature__read_string(&in, &size) &&
	       feature__read_string(&in, &list)) {
		struct id_list cpus __cleanup(id_list__deinit) = {};

		if (parse_cpus(topology, list, &cpus, &nr_listed))
			return -ENOMEM;
		array__for_each(cpu, &cpus.ids)
			topology->cpus.items[*cpu].caches[level] = (s32)cpus.ids.items[0];
		topology->has_caches = true;
	}
	return 0;
}

int topology__read(struct topology *topology, const struct perf_env *env)
{
	int err = read_cores(topology, env);

	err = err ?: read_nodes(topology, section_of(env, FEATURE_NUMA_TOPOLOGY));
	return err ?: read_caches(topology, section_of(env, FEATURE_CACHE));
}

void topology__deinit(struct topology *topology)
{
	array__deinit(&topology->cpus);
	*topology = (struct topology){};
}

bool topology__suits(const struct topology *topology, enum aggr_mode mode)
{
	if (mode == AGGR_NODE && !topology->has_nodes)
		return false;
	if (mode == AGGR_CACHE && !topology->has_caches)
		return false;
	if (mode == AGGR_CLUSTER && !topology->has_clusters)
		return false;
	return topology->cpus.nr || !aggr_mode__groups_cpus(mode);
}

struct cpu_place topology__place(const struct topology *topology, u32 cpu)
{
	return cpu < topology->cpus.nr ? topology->cpus.items[cpu] : nowhere;
}
