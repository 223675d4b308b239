/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the contents of a scriptlet's maps. */
#ifndef PERF_BPF_OUTPUT_TRACE_MAP_DUMP_H
#define PERF_BPF_OUTPUT_TRACE_MAP_DUMP_H

#include "env/map-dump.h"

/* A map_dump_fn, whose context is a struct buf. */
int map_dump__print(void *out, const struct map_dump *map);

#endif
