/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads how full every map is, and states what has changed since the last reading: see env/map-use.h.
 *
 * Most maps keep a count. In the others it counts entries until its time is up, and estimates the
 * rest. A reading takes none of the maps' locks, and reads no key or value.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_GAUGE_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_GAUGE_H

#include "capture/inventory/map-probes.h"

typedef ARRAY(struct gauged_map) gauged_maps;

/* For one thread. */
struct map_gauge {
	struct lister *lister; /* borrowed */
	bool is_thorough;

	struct map_probes *probes;
	gauged_maps maps; /* of the last reading, in order of id */
	struct buf fills; /* that they point into */
	u64 read_at; /* 0 before the first reading */
	bool must_restate;
};

/* If @is_thorough, it counts for longer, and attaches probes: see map-probes.h. */
void map_gauge__init(struct map_gauge *gauge, struct lister *lister, bool is_thorough);
void map_gauge__deinit(struct map_gauge *gauge);

/*
 * Adds entries of facts to @out, where a failure sticks. It also describes the new maps whose ids are
 * above @last_described.
 */
void map_gauge__read(struct map_gauge *gauge, u32 last_described, struct buf *out);

/* Makes the next reading state every map, changed or not. */
static inline void map_gauge__forget(struct map_gauge *gauge)
{
	gauge->must_restate = true;
}

#endif
