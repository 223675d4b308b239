// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/progs.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

/* The first that matches "HOOK TARGET" counts. */
static const struct scheduler_hook {
	const char *pattern;
	enum sched_kind per;
	bool runs_once; /* for each of those */
} hooks[] = {
	{ "* sched_switch", SCHED_SWITCH, true },
	{ "* finish_task_switch*", SCHED_SWITCH, true },
	{ "* __switch_to*", SCHED_SWITCH, true },
	{ "* sched_wakeup", SCHED_WAKEUP, true },
	{ "* sched_waking", SCHED_WAKEUP, true },
	{ "* ttwu_do_wakeup*", SCHED_WAKEUP, true },

	{ "* sched_wake*", SCHED_WAKEUP },
	{ "* ttwu_*", SCHED_WAKEUP },
	{ "* try_to_wake_up*", SCHED_WAKEUP },
	{ "* wake_up_new_task*", SCHED_WAKEUP },
	{ "* select_task_rq*", SCHED_WAKEUP },
	{ "struct_ops sched_ext_ops.select_cpu", SCHED_WAKEUP },
	{ "struct_ops sched_ext_ops.runnable", SCHED_WAKEUP },

	{ "struct_ops sched_ext_ops.*", SCHED_SWITCH },
	{ "* sched_stat_*", SCHED_SWITCH },
	{ "* sched_migrate_task", SCHED_SWITCH },
	{ "* sched_*_tp", SCHED_SWITCH },
	{ "* schedule", SCHED_SWITCH },
	{ "* ??queue_task*", SCHED_SWITCH },
	{ "* *activate_task*", SCHED_SWITCH },
	{ "* pick_next_task*", SCHED_SWITCH },
	{ "* update_curr*", SCHED_SWITCH },
};

void sched_progs__deinit(struct sched_progs *progs)
{
	array__deinit(&progs->all);
}

static const struct scheduler_hook *hook_of(const struct prog_facts *prog)
{
	array__for_each(point, &prog->attached) {
		char name[256];

		snprintf(name, sizeof(name), "%s %s", point->hook, point->target);
		for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
			if (!fnmatch(hooks[i].pattern, name, 0))
				return &hooks[i];
		}
	}
	return NULL;
}

/*
 * Run statistics cover the whole machine, so divide them only by the events of the whole machine.
 */
static double added_by(const struct facts *facts, const struct prog_facts *prog,
		       const struct scheduler_hook *hook, const struct sched_trace *trace)
{
	double nr = (double)(hook->per == SCHED_SWITCH ? trace->nr_switches : trace->nr_wakeups);
	double part = facts__counted_part(facts) ?: 1;

	if (!prog->total.runs)
		return 0;
	if (hook->runs_once && prog->attached.nr == 1)
		nr = (double)prog->total.runs / part;
	else if (trace->nr_losses || trace->nr_arrivals || !nr)
		return NAN;
	return facts__run_nsec(facts, &prog->total, 1) / part / nr;
}

static int compare_progs(const void *left, const void *right)
{
	const struct prog_facts *a = ((const struct sched_prog *)left)->facts;
	const struct prog_facts *b = ((const struct sched_prog *)right)->facts;

	return compare(b->total.nsec, a->total.nsec) ?: compare(a->id, b->id);
}

int sched_progs__find(struct sched_progs *progs, const struct sched_trace *trace)
{
	const struct facts *all = &trace->recording->session.env.facts;
	double part = facts__counted_part(all) ?: 1;

	array__for_each(facts, &all->progs) {
		const struct scheduler_hook *hook = hook_of(*facts);
		struct sched_prog prog;

		if (!hook)
			continue;
		prog = (struct sched_prog){ *facts, hook->per, added_by(all, *facts, hook, trace) };
		prog.total.runs = llround((double)(*facts)->total.runs / part);
		prog.total.nsec = llround(facts__run_nsec(all, &(*facts)->total, 1) / part);
		if (array__push(&progs->all, prog))
			return -ENOMEM;

		if (isnan(prog.adds))
			continue;
		if (prog.per == SCHED_SWITCH)
			progs->per_switch += prog.adds;
		else
			progs->per_wakeup += prog.adds;
	}
	array__sort(&progs->all, compare_progs);
	return 0;
}
