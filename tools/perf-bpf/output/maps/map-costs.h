/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the cost of each map, for progs --maps. */
#ifndef PERF_BPF_OUTPUT_MAPS_MAP_COSTS_H
#define PERF_BPF_OUTPUT_MAPS_MAP_COSTS_H

#include "analysis/maps/map-costs.h"
#include "output/common/table.h"

void map_costs__print(const struct map_costs *costs, enum output_format format, struct buf *out);

#endif
