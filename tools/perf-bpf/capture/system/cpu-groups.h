/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of --threads: which CPUs each thread reads, and on which it runs. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_CPU_GROUPS_H
#define PERF_BPF_CAPTURE_SYSTEM_CPU_GROUPS_H

#include "base/parse.h"

struct cpu_group {
	struct id_list cpus, affinity;
};

/* When zeroed, it is empty. */
struct cpu_groups {
	ARRAY(struct cpu_group) all;
};

/*
 * @layout is "cpu" or empty, "core", "package", "numa", or such as "0,2-4/2-4:1,5-7/5-7". Each of
 * @cpus ends up in one group, and each group has one of them.
 */
int cpu_groups__init(struct cpu_groups *groups, const char *layout, const struct id_list *cpus);
void cpu_groups__deinit(struct cpu_groups *groups);

#endif
