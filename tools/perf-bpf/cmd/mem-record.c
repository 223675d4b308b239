// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "capture/event/mem-events.h"
#include "cmd/common/recording.h"
#include "cmd/mem.h"

struct options {
	struct recording_opts recording;
	struct mem_event_opts events;
	bool physical;
	bool maps;
};

#define OPTIONS_TYPE struct options
static const struct option_spec options[] = {
	OPT_CUSTOM('t', "type", "TYPES", events.operations, option__mem_operations,
		   "load, store or both (default)"),
	OPT_VALUE(0, "ldlat", "CYCLES", events.min_latency,
		  "only loads that take this long (default 30)"),
	OPT_FLAG('p', "phys-data", physical, "sample physical addresses too"),
	OPT_FLAG('U', "all-user", recording.record.engine.sampling.levels.all_user,
		 "only accesses by user code"),
	OPT_FLAG('K', "all-kernel", recording.record.engine.sampling.levels.all_kernel,
		 "only accesses by the kernel"),
	OPT_FLAG(0, "maps", maps, "sample time instead, for 'mem report --maps'"),
	OPT_CUSTOM('e', "event", "EVENTS", recording.record.engine.events, option__events,
		   "sample these, not the machine's memory events"),
	OPT_GROUP(recording_options, recording),
	OPT_END(),
};

static int add_page_faults(struct options *opts)
{
	struct record_opts *record = &opts->recording.record;
	bool was_particular = opts->events.operations || opts->events.min_latency;

	pr_warn("this machine has no events that sample memory accesses; recording page faults with their addresses instead%s",
		was_particular ? ", to which -t and --ldlat do not apply" : "");

	/* Sample every fault, so that a report's count of samples is a count of faults. */
	if (!record->engine.sampling.frequency && !record->engine.sampling.period)
		record->engine.sampling.period = 1;
	return event_specs__parse(&record->engine.events, "page-faults");
}

static int choose_events(struct options *opts)
{
	struct event_specs *specs = &opts->recording.record.engine.events;
	u64 *sample_type = &opts->recording.record.engine.sampling.sample_type;
	int err = specs->all.nr ? 0 : mem_events__add(specs, &opts->events);

	*sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	*sample_type |= opts->physical ? PERF_SAMPLE_PHYS_ADDR : 0;
	if (specs->all.nr && !(*sample_type & PERF_SAMPLE_WEIGHT))
		*sample_type |= PERF_SAMPLE_WEIGHT_STRUCT;
	if (!err && !specs->all.nr)
		err = add_page_faults(opts);
	return err;
}

static int settle(struct options *opts)
{
	const struct event_levels *levels = &opts->recording.record.engine.sampling.levels;
	bool is_particular = opts->events.operations || opts->events.min_latency;

	if (levels->all_user && levels->all_kernel)
		return pr_fail(-EINVAL, "-U and -K leave nothing to sample; give one of them");
	if (is_particular && opts->recording.record.engine.events.all.nr)
		return pr_fail(-EINVAL, "-e names the events itself; leave out -t and --ldlat");
	if (opts->maps &&
	    (is_particular || opts->physical || levels->all_user || levels->all_kernel))
		return pr_fail(-EINVAL,
			       "--maps samples time, not accesses; leave out -t, --ldlat, -p, -U and -K");

	recording_opts__set_log_level(&opts->recording);
	return opts->maps ? 0 : choose_events(opts);
}

static int run(char **argv)
{
	struct options opts = {};
	int err = command__parse(&mem_record_command, argv, &opts);

	err = err < 0 ? err : settle(&opts);
	if (!err)
		return recording__run(&opts.recording, argv);
	record_opts__deinit(&opts.recording.record);
	return err;
}

const struct command mem_record_command = {
	.name = "mem record",
	.summary = "Sample loads and stores, or else page faults",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.run = run,
};
