// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "capture/count/run-timer.h"
#include "capture/scriptlet/scriptlets.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"
#include "output/latency/latency.h"

#define DEFAULT_DURATION (3 * NSEC_PER_SEC)
#define DEFAULT_SLOWEST 10

struct latency_opts {
	struct record_opts record;
	struct run_timer_opts timers;
	enum output_format format;
};

#define OPTIONS_TYPE struct latency_opts
static const struct option_spec options[] = {
	OPT_VALUE(0, "prog", "PROGS", timers.selectors,
		  "the programs to time: id, name, tag or pinned path"),
	OPT_CUSTOM('d', "duration", "SECONDS", record.duration_nsec, option__duration,
		   "time them for so long (default: 3, or while COMMAND runs)"),
	OPT_CUSTOM(0, "above", "TIME", timers.above_nsec, option__time_with_unit,
		   "count and list the runs that take longer; it needs a unit, as in 50us"),
	OPT_VALUE('n', "slowest", "N", timers.nr_slowest,
		  "list so many runs of each program (default: 10)"),
	OPT_FORMAT(format),
	OPT_END(),
};

static int check_opts(const struct run_timer_opts *opts)
{
	if (!opts->selectors.words.nr)
		return pr_fail(-EINVAL,
			       "name the programs to time with --prog; 'perf bpf progs' lists them");
	if (opts->nr_slowest > MAX_SLOWEST)
		return pr_fail(-EINVAL, "at most %u runs can be listed; lower -n", MAX_SLOWEST);
	return 0;
}

/* The timers count only while their samples can be taken. */
static int follow_sampling(void *timers, const struct event_fds *fds, bool is_on)
{
	return (is_on ? run_timers__connect(timers, fds, 0) : 0) ?:
								   run_timers__switch(timers, is_on);
}

/* Returns the command's status, or a negative errno. */
static int record(struct profile **profile, struct run_timers *timers, struct latency_opts *opts)
{
	struct profile_opts reading __cleanup(
		profile_opts__deinit) = { .details = SLOW_RUN_DETAILS };
	struct engine_opts *engine = &opts->record.engine;
	struct event_spec *event = event_specs__add_output(&engine->events, SLOW_RUNS_EVENT);

	if (!event)
		return -ENOMEM;
	event->call_graph.mode = CALL_GRAPH_FP;
	if (!opts->record.command[0] && !opts->record.duration_nsec)
		opts->record.duration_nsec = DEFAULT_DURATION;

	opts->record.listener = (struct sampling_listener){ timers, follow_sampling };
	engine->target.all_cpus = engine->no_inventory = true;
	engine->bpf_capture = BPF_CAPTURE_THREAD;
	engine->sampling.sample_type = PERF_SAMPLE_CGROUP;
	return measure__record(profile, &opts->record, &reading, opts->format != FORMAT_TEXT);
}

static int print(const struct latencies *latencies, const struct profile *profile,
		 enum output_format format)
{
	struct pager pager __autopager = pager__open();

	latencies__print(latencies, profile, format, &pager.out);
	return command__finish_output(&pager.out);
}

static int show(struct run_timers *timers, const struct profile *profile, enum output_format format)
{
	const struct latencies *latencies;
	int err = run_timers__finish(timers, &latencies) ?: print(latencies, profile, format);

	array__for_each(prog, &latencies->progs) {
		if (!err && prog->times.nr_missed)
			pr_warn("%llu runs of %s were not timed, because they came while our own programs were interrupted or preempted",
				prog->times.nr_missed, prog->name);
	}
	return err ?: profile__verdict(profile);
}

static int run(char **argv)
{
	struct latency_opts opts = { .record.command = argv, .timers.nr_slowest = DEFAULT_SLOWEST };
	int result = command__parse(&latency_command, argv, &opts);
	struct run_timers *timers = NULL;
	struct profile *profile = NULL;

	if (result >= 0)
		result = check_opts(&opts.timers) ?: run_timers__new(&timers, &opts.timers);
	if (result >= 0)
		result = record(&profile, timers, &opts);
	if (result >= 0)
		result = show(timers, profile, opts.format) ?: result;

	run_timers__delete(timers);
	profile__delete(profile);
	word_list__deinit(&opts.timers.selectors);
	record_opts__deinit(&opts.record);
	return result;
}

const struct command latency_command = {
	.name = "latency",
	.summary = "Time every run of BPF programs, and show the slowest",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.run = run,
};
