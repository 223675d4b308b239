// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/count/aggregate.h"

#include <stdio.h>

/* Where a count belongs. Those with the same key make one line. */
struct line_key {
	u32 section; /* for groups of CPUs, each program or cgroup; otherwise, each event */
	s32 ids[4]; /* from the widest, such as the socket, to the narrowest */
	u32 event;
};

struct keyed_count {
	struct line_key key;
	const struct count *count;
};

static int compare_keys(const void *left, const void *right)
{
	const struct line_key *a = left, *b = right;
	int order = compare(a->section, b->section);

	for (size_t i = 0; !order && i < ARRAY_SIZE(a->ids); i++)
		order = compare(a->ids[i], b->ids[i]);
	return order ?: compare(a->event, b->event);
}

static s32 last_cache_level(const struct cpu_place *place)
{
	s32 level = MAX_CACHE_LEVEL;

	while (level && place->caches[level] < 0)
		level--;
	return level;
}

static void set_ids(s32 *ids, const struct count *count, struct aggregation by,
		    const struct topology *topology)
{
	struct cpu_place place = topology__place(topology, count->cpu);

	ids[0] = place.socket;
	ids[1] = place.die;
	ids[2] = ids[3] = 0;

	switch (by.mode) {
	case AGGR_GLOBAL:
		ids[0] = ids[1] = 0;
		break;
	case AGGR_THREAD:
		ids[0] = (s32)count->tid;
		ids[1] = 0;
		break;
	case AGGR_CPU:
		ids[0] = (s32)count->cpu;
		break;
	case AGGR_NODE:
		ids[0] = place.node;
		fallthrough;
	case AGGR_SOCKET:
		ids[1] = 0;
		break;
	case AGGR_DIE:
		break;
	case AGGR_CLUSTER:
		ids[2] = place.cluster;
		break;
	case AGGR_CORE:
		ids[2] = place.core;
		break;
	case AGGR_CACHE:
		ids[2] = by.cache_level ? (s32)by.cache_level : last_cache_level(&place);
		ids[3] = place.caches[ids[2]];
		break;
	}
}

static void name_group(struct count *line, enum aggr_mode mode, const s32 *ids)
{
	size_t size = sizeof(line->group);

	if (line->cpu == ANY_CPU)
		snprintf(line->group, size, "all");
	else if (mode == AGGR_NODE)
		snprintf(line->group, size, "N%d", ids[0]);
	else if (mode == AGGR_SOCKET)
		snprintf(line->group, size, "S%d", ids[0]);
	else if (mode == AGGR_DIE)
		snprintf(line->group, size, "S%d-D%d", ids[0], ids[1]);
	else if (mode == AGGR_CACHE)
		snprintf(line->group, size, "S%d-D%d-L%d-ID%d", ids[0], ids[1], ids[2], ids[3]);
	else
		snprintf(line->group, size, "S%d-D%d-%s%d", ids[0], ids[1],
			 mode == AGGR_CORE ? "C" : "CLS", ids[2]);
}

static struct count begin_line(const struct keyed_count *first, enum aggr_mode mode)
{
	struct count line = *first->count;

	if (aggr_mode__groups_cpus(mode))
		name_group(&line, mode, first->key.ids);
	if (mode != AGGR_CPU)
		line.cpu = ANY_CPU;
	if (mode != AGGR_THREAD)
		line.tid = 0;
	count__clear(&line);
	return line;
}

static bool in_same_section(const struct count *a, const struct count *b)
{
	return a->prog_id == b->prog_id && a->cgroup == b->cgroup;
}

int counts__aggregate(const struct counts *counts, struct aggregation by,
		      const struct topology *topology, struct counts *lines)
{
	ARRAY(struct keyed_count) sorted __autofree_array = {};
	struct line_key key = {};

	lines->all.nr = 0;
	array__for_each(count, &counts->all) {
		const struct count *previous = count - !!sorted.nr;

		key.event += !count__has_same_event(count, previous);
		key.section += aggr_mode__groups_cpus(by.mode) ?
				       !in_same_section(count, previous) :
				       !count__has_same_event(count, previous);
		set_ids(key.ids, count, by, topology);
		if (array__push(&sorted, (struct keyed_count){ key, count }))
			return -ENOMEM;
	}
	array__sort(&sorted, compare_keys);

	array__for_each(each, &sorted) {
		struct count *line;

		if ((each == sorted.items || compare_keys(each, each - 1)) &&
		    array__push(&lines->all, begin_line(each, by.mode)))
			return -ENOMEM;

		line = &lines->all.items[lines->all.nr - 1];
		count__add(line, each->count);
		line->nr_cpus += each->count->cpu != ANY_CPU;
	}
	return 0;
}
