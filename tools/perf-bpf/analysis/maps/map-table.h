/* SPDX-License-Identifier: GPL-2.0-only */
/* The table behind maps: for each map, its health, its cost, and whose it is. */
#ifndef PERF_BPF_ANALYSIS_MAPS_MAP_TABLE_H
#define PERF_BPF_ANALYSIS_MAPS_MAP_TABLE_H

#include "analysis/maps/map-costs.h"

/* The strings come from the recording unescaped. */
struct map_row {
	u32 id;
	const char *name;
	struct map_health health;
	prog_rows users; /* by id; for a map in a map, also those of the outer one */
	const struct owner
		*owner; /* that of its first program, or else a holder; NULL if unknown */
	double share; /* of one CPU, in the helpers that programs called on it; NAN if unknown */

	const struct map_cost *cost; /* private */
};

/* It points into its profile, so it must not outlive that. */
struct map_table {
	ARRAY(struct map_row *) rows; /* the troubled first, then the costliest, then the fullest */
	struct map_costs costs;

	struct prog_table progs;
	struct hash_index by_id;
	struct arena arena;
};

/*
 * With @selectors, as for --prog, only the maps of those programs and only their time. @profile must
 * be BY_CHAIN. Returns 0 or -ENOMEM, and needs map_table__deinit() either way.
 */
int map_table__init(struct map_table *table, struct profile *profile,
		    const struct word_list *selectors);
void map_table__deinit(struct map_table *table);

#endif
