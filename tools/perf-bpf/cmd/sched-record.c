// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "capture/event/sched-events.h"
#include "cmd/common/recording.h"
#include "cmd/sched.h"

#define OPTIONS_TYPE struct recording_opts
static const struct option_spec options[] = {
	OPT_FLAG('a', "all-cpus", record.engine.target.all_cpus,
		 "the whole machine (the default, even with a command)"),
	OPT_CUSTOM('e', "event", "EVENTS", record.engine.events, option__events,
		   "record these too"),
	OPT_CUSTOM(0, "call-graph", "MODE", record.engine.sampling.call_graph, option__call_graph,
		   "none (default), kernel, fp[,DEPTH] or dwarf[,BYTES]"),

	/* Each of these would leave out events, and a missing switch looks like a long delay. */
	OPT_WITHOUT('F', "freq"),
	OPT_WITHOUT('c', "count"),
	OPT_WITHOUT(0, "prog"),
	OPT_WITHOUT('n', "no-samples"),
	OPT_WITHOUT(0, "all-user"),
	OPT_WITHOUT(0, "per-thread"),
	OPT_WITHOUT(0, "exclude-perf"),
	{ .group = recording_options },
	OPT_END(),
};

static int settle(struct record_opts *record)
{
	struct target_opts *target = &record->engine.target;
	struct call_graph *graph = &record->engine.sampling.call_graph;
	bool has_tasks = target_opts__has_tasks(target);

	/*
	 * As in perf, a command only sets the duration. Its delays are caused by other tasks, so
	 * those are recorded too.
	 */
	target->all_cpus |= !has_tasks && !target->cpus.ids.nr;
	graph->mode = graph->mode ?: CALL_GRAPH_NONE;
	return sched_events__add(&record->engine.events, has_tasks);
}

static int run(char **argv)
{
	struct recording_opts opts = {};
	int err = command__parse(&sched_record_command, argv, &opts);

	err = err < 0 ? err : settle(&opts.record);
	if (!err)
		return recording__run(&opts, argv);
	record_opts__deinit(&opts.record);
	return err;
}

const struct command sched_record_command = {
	.name = "sched record",
	.summary = "Record every switch and wake-up",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.run = run,
};
