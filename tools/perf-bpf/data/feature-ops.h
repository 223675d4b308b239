/* SPDX-License-Identifier: GPL-2.0-only */
/* What the table in feature.c is made of. Not for use outside data/. */
#ifndef PERF_BPF_DATA_FEATURE_OPS_H
#define PERF_BPF_DATA_FEATURE_OPS_H

#include "data/feature.h"

typedef int feature_read_fn(struct cursor *in, struct perf_env *env);
typedef bool feature_write_fn(const struct perf_env *env, struct buf *out);

/* @in is over the section if it is kept as bytes. Printing stops where that makes no sense. */
typedef void feature_print_fn(const struct perf_env *env, struct cursor *in, struct buf *out);

/* feature-events.c */
feature_read_fn read_event_desc, read_group_desc;
feature_write_fn write_event_desc, write_group_desc;
feature_print_fn print_event_desc, print_group_desc;

/* feature-code.c */
feature_read_fn read_build_ids, read_progs, read_btfs, read_inlines, read_jit_files;
feature_write_fn write_build_ids, write_progs, write_btfs, write_inlines, write_jit_files;
feature_print_fn print_progs, print_btfs, print_inlines;

/* feature-print.c */
feature_print_fn print_cpu_topology, print_numa_topology, print_mem_topology, print_caches;
feature_print_fn print_hybrid_topology, print_pmu_mappings, print_cpu_pmu_caps, print_pmu_caps;
feature_print_fn print_clockid, print_clock_data, print_compressed;

#endif
