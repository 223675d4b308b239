/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts what a reading of a map cannot show: failed updates, evictions, and waits for its locks.
 *
 * The first two take fexit programs on the kernel's map functions, which slow every update a little.
 * The last takes the contention tracepoints of Linux 5.19. Whatever this kernel refuses is left
 * unknown, and nothing is printed.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_PROBES_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_PROBES_H

#include "capture/inventory/map-lister.h"
#include "env/map-use.h"

struct map_probes;

/* Starts to count for the maps in @fills, from lister__fills(). Returns NULL if it can count nothing. */
struct map_probes *map_probes__new(const struct buf *fills);
void map_probes__delete(struct map_probes *probes);

/* Gives the counts so far, and returns the MAP_HAS_* flags of those that are known. @probes may be NULL. */
u32 map_probes__read(const struct map_probes *probes, const struct listed_map *map,
		     struct map_counts *counts);

#endif
