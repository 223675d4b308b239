// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/sched-events.h"

#include <stdio.h>

#include "capture/system/kernfs.h"
#include "capture/system/tracefs.h"

/* The first is needed. The last three are there only with CONFIG_SCHEDSTATS. */
static const char *const tracepoints[] = {
	"sched_switch",	    "sched_stat_runtime", "sched_process_fork",
	"sched_wakeup_new", "sched_migrate_task", "sched_waking",
	"sched_stat_wait",  "sched_stat_sleep",	  "sched_stat_iowait",
};

static bool kernel_has(int tracefs, const char *name)
{
	char id[32];

	return kernfs__read_line(tracefs, id, sizeof(id), "events/sched/%s/id", name) != -ENOENT;
}

static struct event_spec *find_spec(const struct event_specs *specs, const char *name)
{
	array__for_each(spec, &specs->all) {
		if (spec->tracepoint && starts_with(spec->tracepoint, "sched/") &&
		    streq(spec->tracepoint + strlen("sched/"), name))
			return spec;
	}
	return NULL;
}

static int add_tracepoint(struct event_specs *specs, const char *name)
{
	char text[64];

	snprintf(text, sizeof(text), "sched:%s", name);
	return find_spec(specs, name) ? 0 : event_specs__parse(specs, text);
}

/*
 * A tracepoint fires in the task that is running, and it is other tasks that wake ours and switch
 * to them. So record on all CPUs, and filter by tid.
 */
static void follow_single_tasks(struct event_specs *specs)
{
	static const char *const by_others[] = { "sched_waking", "sched_wakeup",
						 "sched_migrate_task" };

	find_spec(specs, "sched_switch")->attr.context_switch = true;
	for (size_t i = 0; i < ARRAY_SIZE(by_others); i++) {
		struct event_spec *spec = find_spec(specs, by_others[i]);

		if (spec)
			spec->is_cpu_wide = true;
	}
}

int sched_events__add(struct event_specs *specs, bool of_single_tasks)
{
	int tracefs __autoclose = tracefs__open();
	int err = tracefs < 0 ? tracefs__explain(tracefs) : 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(tracepoints); i++) {
		if (!i || kernel_has(tracefs, tracepoints[i]))
			err = add_tracepoint(specs, tracepoints[i]);
		else if (streq(tracepoints[i], "sched_waking"))
			err = add_tracepoint(specs, "sched_wakeup");
	}
	if (!err && of_single_tasks)
		follow_single_tasks(specs);
	return err;
}
