/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of maps, as text, JSON and CSV. */
#ifndef PERF_BPF_OUTPUT_MAPS_MAPS_H
#define PERF_BPF_OUTPUT_MAPS_MAPS_H

#include "analysis/maps/map-table.h"
#include "output/common/table.h"

void maps__print(const struct map_table *maps, enum output_format format, struct buf *out);

#endif
