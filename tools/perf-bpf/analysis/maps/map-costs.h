/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cost of each BPF map: the time that programs spent in the helpers that they called on it, by
 * operation and by calling line. Call map_costs__init(), and read @all. A look-up that the verifier
 * inlined counts too.
 */
#ifndef PERF_BPF_ANALYSIS_MAPS_MAP_COSTS_H
#define PERF_BPF_ANALYSIS_MAPS_MAP_COSTS_H

#include "analysis/progs/progs.h"

enum map_operation {
	MAP_LOOKUP,
	MAP_UPDATE,
	MAP_DELETE,
	MAP_OTHER, /* such as output to a ring, or a redirect */
	NR_MAP_OPERATIONS,
};

/* One helper, as one source line calls it. */
struct map_call {
	const struct prog *prog;
	struct source_line line; /* its file is NULL if there is none */
	const char *helper; /* NULL if it has no name */
	enum map_operation operation;
	struct cost cost;
};

struct map_cost {
	u32 id;
	const char *name;
	const struct map_facts *facts; /* NULL if the recording does not describe it */
	struct cost total, by_operation[NR_MAP_OPERATIONS];
	ARRAY(struct map_call) calls; /* costliest first */
};

/* It points into its profile, so it must not outlive that. */
struct map_costs {
	ARRAY(struct map_cost *) all; /* costliest first, and then largest first */
	struct cost_scale scale;
	double nsec_per_period; /* 0 unless the samples measure time, and have call chains */

	struct charger charger;
	struct hash_index by_id;
	struct arena arena;
};

/*
 * With @selectors, as for --prog, only the maps of those programs and only their calls. @profile
 * must be BY_CHAIN. Returns 0 or -ENOMEM, and needs map_costs__deinit() either way.
 */
int map_costs__init(struct map_costs *costs, struct profile *profile,
		    const struct word_list *selectors);
void map_costs__deinit(struct map_costs *costs);

#endif
