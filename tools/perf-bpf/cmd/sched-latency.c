// SPDX-License-Identifier: GPL-2.0-only
#include "output/sched/latency.h"

#include "base/log.h"
#include "cmd/common/reading.h"
#include "cmd/sched.h"
#include "output/common/pager.h"

enum wish {
	IF_THERE,
	WANTED,
	UNWANTED
};

struct options {
	struct profile_opts input;
	struct latency_opts latency;
	enum wish run_stats;
	enum output_format format;
};

static int option__wish(void *field, const char *arg)
{
	*(enum wish *)field = arg ? WANTED : UNWANTED;
	return 0;
}

#define OPTIONS_TYPE struct options
static const struct option_spec options[] = {
	OPT_VALUE('s', "sort", "KEYS", latency.sort, "by avg, max, switch, runtime or pid"),
	OPT_FLAG('p', "pids", latency.by_task, "a row for each task, not for each name"),
	OPT_VALUE('C', "CPU", "CPUS", latency.cpus, "only what ran on these CPUs, such as 0-3,8"),
	OPT_VALUE(0, "cpu", "CPUS", latency.cpus, "the same, as other commands spell it"),
	OPT_CUSTOM(0, "run-stats", NULL, run_stats, option__wish,
		   "list BPF programs on scheduler hooks (default: if recorded)"),
	OPT_FORMAT(format),
	OPT_GROUP(input_options, input),
	OPT_END(),
};

static void options__deinit(struct options *opts)
{
	profile_opts__deinit(&opts->input);
	word_list__deinit(&opts->latency.sort);
	id_list__deinit(&opts->latency.cpus);
}

static int print(const struct latency *latency, const struct sched_progs *progs,
		 enum output_format format)
{
	struct pager pager __autopager = pager__open();

	latency__print(latency, progs, format, &pager.out);
	return command__finish_output(&pager.out);
}

static int show(struct recording *recording, const struct options *opts)
{
	struct sched_progs progs __cleanup(sched_progs__deinit) = {};
	struct latency latency __cleanup(latency__deinit);
	int err = latency__load(&latency, recording, &opts->latency);
	bool has_run_stats = recording->session.env.facts.counted_nsec;

	if (err)
		return err;
	if (opts->run_stats == WANTED && !has_run_stats)
		return pr_fail(-ENODATA,
			       "%s has no run statistics; record them with 'perf bpf sched record --run-stats'",
			       recording__name(recording));

	/* CSV has room for one table, so there the programs are shown only on request. */
	if (opts->run_stats == UNWANTED || !has_run_stats ||
	    (opts->run_stats == IF_THERE && opts->format == FORMAT_CSV))
		return print(&latency, NULL, opts->format);
	return sched_progs__find(&progs, &latency.trace) ?: print(&latency, &progs, opts->format);
}

static int run(char **argv)
{
	struct options opts __cleanup(options__deinit) = {};
	int err = command__parse(&sched_latency_command, argv, &opts);
	struct recording recording;
	const char *path;

	if (err)
		return err;
	path = only_input(&opts.input);
	err = path ? latency_opts__check(&opts.latency) : -EINVAL;
	if (err)
		return err;

	err = recording__open(&recording, source__of_path(path), &opts.input.recording);
	err = err ?: show(&recording, &opts) ?: session__verdict(&recording.session);
	recording__close(&recording);
	return err;
}

const struct command sched_latency_command = {
	.name = "sched latency",
	.summary = "Show how long each task waited for a CPU",
	.options = options,
	.run = run,
};
