/* SPDX-License-Identifier: GPL-2.0-only */
/* Trees of stages and of kernel calls, which have one form in the JSON of progs and of annotate. */
#ifndef PERF_BPF_OUTPUT_PROGS_COST_TREE_H
#define PERF_BPF_OUTPUT_PROGS_COST_TREE_H

#include "analysis/bpf/cost-tree.h"
#include "output/common/json.h"

/* Writes the nodes under @root as one array, parents first, each with its depth. */
void cost_node__json(const struct cost_node *root, const char *key, struct json *json);

#endif
