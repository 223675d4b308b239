/* SPDX-License-Identifier: GPL-2.0-only */
/* The payer of a sample: whose CPU time it was. A BPF program always runs on someone else's. */
#ifndef PERF_BPF_ANALYSIS_BPF_PAYER_H
#define PERF_BPF_ANALYSIS_BPF_PAYER_H

#include "analysis/profile/profile.h"

/* What is unknown, or does not apply, is NULL. The strings come from the recording unescaped. */
struct payer {
	/* The cgroup's path, or "[softirq]" or "[hardirq]": an interrupted task does not pay. */
	const char *cgroup;
	const char *process; /* only if the cgroup is unknown */

	const char *container, *pod; /* the name, or else the id */
	const char *container_id, *pod_uid, *namespace;
};

/* Sets @cgroup or @process, so that equal payers have equal pointers. The profile must be billed. */
struct payer stack__payer(const struct stack *stack, const struct profile *profile);

/* Sets the rest, with strings in @arena. Returns 0 or -ENOMEM. */
int payer__describe(struct payer *payer, const struct perf_env *env, struct arena *arena);

/* The cgroup, or else the process in brackets, or else "(unknown)". Not escaped. */
void payer__print(const struct payer *payer, struct buf *out);

/* "pod shop/web-0, container nginx", or nothing. */
void payer__print_container(const struct payer *payer, struct buf *out);

#endif
