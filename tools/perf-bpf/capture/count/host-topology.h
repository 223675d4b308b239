/* SPDX-License-Identifier: GPL-2.0-only */
/* This machine's cores, caches, sockets and nodes, by which stat adds up the counts of CPUs. */
#ifndef PERF_BPF_CAPTURE_COUNT_HOST_TOPOLOGY_H
#define PERF_BPF_CAPTURE_COUNT_HOST_TOPOLOGY_H

#include "data/topology.h"

/* As perf_env__describe_host(), and the caches too, which take hundreds of files to learn. */
int perf_env__describe_host_with_caches(struct perf_env *env);

int topology__of_host(struct topology *topology);

#endif
