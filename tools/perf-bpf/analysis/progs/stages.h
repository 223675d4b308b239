/* SPDX-License-Identifier: GPL-2.0-only */
/* What progs and diff take from a program's tree of stages: see analysis/bpf/cost-tree.h. */
#ifndef PERF_BPF_ANALYSIS_PROGS_STAGES_H
#define PERF_BPF_ANALYSIS_PROGS_STAGES_H

#include "analysis/bpf/cost-tree.h"

/* One function, in all the places where it is called. */
struct stage_sum {
	const char *name;
	struct cost self, total;
	bool is_inlined; /* anywhere */
};

typedef ARRAY(struct stage_sum) stage_sums;

/* Lists them, the costliest first. Returns 0 or -ENOMEM. */
int stages__sum_up(const struct cost_node *root, stage_sums *sums);

/* What one line cost in one stage. */
struct stage_cost {
	const struct cost_node *stage;
	u64 period;
};

/*
 * The stage by which to name a line that has these @costs. It is the outermost one that has most of them,
 * but for a wrapper around the whole program. NULL if that is the main function.
 */
const struct cost_node *stages__of_line(const struct cost_node *root,
					const struct stage_cost *costs, size_t nr);

#endif
