// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/payer.h"

#include <limits.h>

#include "analysis/bpf/hook-frames.h"
#include "env/cgroup.h"

/* As the runtimes' own tools abbreviate it. */
#define SHORT_ID_LEN 12
#define SHORT_UID_LEN 8

struct payer stack__payer(const struct stack *stack, const struct profile *profile)
{
	const struct stack_origin *origin = stack->origin;
	const char *path;

	if (!origin)
		return (struct payer){};
	if (origin->irq_context != IN_TASK)
		return (struct payer){ origin->irq_context == IN_SOFTIRQ ? "[softirq]" :
									   "[hardirq]" };
	path = timeline__cgroup(&profile->recording.session.timeline, origin->cgroup);
	return (struct payer){ path, path ? NULL : origin->process };
}

int payer__describe(struct payer *payer, const struct perf_env *env, struct arena *arena)
{
	struct cgroup_ids ids = cgroup__ids(payer->cgroup ?: "");
	const struct container_facts *named;

	if (*ids.container) {
		named = facts__container(&env->facts, ids.container);
		payer->container_id = arena__strdup(arena, ids.container);
		payer->container = named ? named->name : payer->container_id;
	}
	if (*ids.pod) {
		named = facts__container(&env->facts, ids.pod);
		payer->pod_uid = arena__strdup(arena, ids.pod);
		payer->pod = named ? named->name : payer->pod_uid;
		payer->namespace = named && *named->namespace ? named->namespace : NULL;
	}
	return (*ids.container && !payer->container_id) || (*ids.pod && !payer->pod_uid) ? -ENOMEM :
											   0;
}

void payer__print(const struct payer *payer, struct buf *out)
{
	if (payer->cgroup)
		buf__puts(out, payer->cgroup);
	else if (payer->process)
		buf__printf(out, "(process %s)", payer->process);
	else
		buf__puts(out, "(unknown)");
}

void payer__print_container(const struct payer *payer, struct buf *out)
{
	if (payer->pod)
		buf__printf(out, "pod %s%s%.*s%s", payer->namespace ?: "",
			    payer->namespace ? "/" : "",
			    payer->pod == payer->pod_uid ? SHORT_UID_LEN : INT_MAX, payer->pod,
			    payer->container ? ", " : "");
	if (payer->container == payer->container_id && payer->container)
		buf__printf(out, "container %.*s", SHORT_ID_LEN, payer->container);
	else if (payer->container)
		buf__printf(out, "container %s", payer->container);
}
