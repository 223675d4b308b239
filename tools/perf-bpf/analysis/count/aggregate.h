/* SPDX-License-Identifier: GPL-2.0-only */
/* From the counts of single CPUs or threads to stat's lines, whether live or from a recording. */
#ifndef PERF_BPF_ANALYSIS_COUNT_AGGREGATE_H
#define PERF_BPF_ANALYSIS_COUNT_AGGREGATE_H

#include "data/topology.h"

/*
 * Replaces @lines with the sums of @counts in each core, socket or whatever @by says, in perf's
 * order. The counts of one event must be next to each other. Returns 0 or -ENOMEM.
 */
int counts__aggregate(const struct counts *counts, struct aggregation by,
		      const struct topology *topology, struct counts *lines);

#endif
