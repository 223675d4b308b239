/* SPDX-License-Identifier: GPL-2.0-only */
/* What passes between map-probes.c and map-probes.bpf.c. */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_PROBES_ABI_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_PROBES_ABI_H

#include <linux/types.h>

#define MAX_PROBED_RANGES_LOG2 16

/* CPUs count in different copies, so that they seldom share a cache line. */
#define NR_COUNT_COPIES 16

struct probes_config {
	__u32 nr_ranges, nr_maps;
};

/* They are sorted by address. */
struct probed_range {
	__u64 start, end;
	__u64 map; /* its index in each copy of the counts */
};

struct probe_counts {
	__u64 failures, evictions, lock_nsec;
};

#endif
