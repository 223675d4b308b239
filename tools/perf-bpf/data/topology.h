/* SPDX-License-Identifier: GPL-2.0-only */
/* Which core, cache, socket and node each CPU belongs to, from a recording's header features. */
#ifndef PERF_BPF_DATA_TOPOLOGY_H
#define PERF_BPF_DATA_TOPOLOGY_H

#include "env/env.h"
#include "format/count.h"

/* An id is -1 if it is unknown. */
struct cpu_place {
	s32 socket, die, cluster, core, node;
	s32 caches[MAX_CACHE_LEVEL + 1]; /* by level: the first of the CPUs that share it */
};

/* When zeroed, it is empty. */
struct topology {
	ARRAY(struct cpu_place) cpus;
	bool has_nodes, has_caches, has_clusters;
};

/* Takes what makes sense of the features. perf's format has no clusters. Returns 0 or -ENOMEM. */
int topology__read(struct topology *topology, const struct perf_env *env);
void topology__deinit(struct topology *topology);

/* Whether it has all that @mode needs. */
bool topology__suits(const struct topology *topology, enum aggr_mode mode);
struct cpu_place topology__place(const struct topology *topology, u32 cpu);

#endif
