// SPDX-License-Identifier: GPL-2.0-only
#include "output/sched/timehist.h"

#include "base/log.h"
#include "cmd/common/reading.h"
#include "cmd/sched.h"
#include "output/common/pager.h"

struct options {
	struct profile_opts input;
	struct timehist_opts timehist;
	struct timehist_style style;
	bool only_summary;
};

#define OPTIONS_TYPE struct options
static const struct option_spec options[] = {
	OPT_FLAG('s', "summary", only_summary, "show only the sums for each task"),
	OPT_FLAG('S', "with-summary", style.has_summary, "show them after the switches"),
	OPT_FLAG('w', "wakeups", timehist.wakeups, "show wake-ups too"),
	OPT_FLAG('M', "migrations", timehist.migrations, "show migrations too"),
	OPT_FLAG('n', "next", timehist.next, "show which task came next"),
	OPT_FLAG('V', "cpu-visual", style.cpu_visual, "mark each event under its CPU"),
	OPT_FLAG(0, "state", style.state, "show each task's state, and sum up its waits"),
	OPT_FLAG('g', "call-graph", timehist.chains, "show call chains if recorded (default)"),
	OPT_VALUE(0, "max-stack", "N", timehist.max_depth, "functions in a chain (default: 5)"),
	OPT_VALUE(0, "time", "START,STOP", input.filter.time, "only this time, in seconds"),
	OPT_VALUE('p', "pid", "PIDS", input.filter.pids, "only these processes"),
	OPT_VALUE('t', "tid", "TIDS", input.filter.tids, "only these threads"),
	OPT_VALUE('C', "cpu", "CPUS", input.filter.cpus, "only these CPUs, such as 0-3,8"),
	OPT_FORMAT(style.format),
	OPT_GROUP(input_options, input),
	OPT_END(),
};

static void options__deinit(struct options *opts)
{
	profile_opts__deinit(&opts->input);
}

static int settle(struct options *opts)
{
	const struct timehist_opts *rows = &opts->timehist;

	if (opts->only_summary && (rows->wakeups || rows->next))
		return pr_fail(-EINVAL, "-s shows no events, so -w and -n mean nothing; use -S");
	if (!opts->only_summary && opts->style.has_summary && opts->style.format == FORMAT_CSV)
		return pr_fail(-EINVAL,
			       "CSV has room for one table; use -s for the summary, or --format json");

	opts->style.has_rows = !opts->only_summary;
	opts->style.has_summary |= opts->only_summary;
	return 0;
}

struct output {
	struct timehist_printer printer;
	struct pager pager;
};

static void output__deinit(struct output *output)
{
	timehist_printer__deinit(&output->printer);
	if (output->printer.out)
		pager__close(&output->pager);
}

static int begin_output(void *ctx)
{
	struct output *output = ctx;

	output->pager = pager__open();
	output->printer.out = &output->pager.out;
	timehist_printer__begin(&output->printer);
	return 0;
}

static int print_row(void *ctx, const struct timehist_row *row)
{
	struct output *output = ctx;

	timehist_printer__row(&output->printer, row);
	return unlikely(output->pager.out.err) ? command__finish_output(&output->pager.out) : 0;
}

static int show(struct recording *recording, struct options *opts)
{
	struct timehist timehist __cleanup(timehist__deinit);
	struct output output __cleanup(output__deinit) = { .printer = { &timehist, &opts->style } };
	const struct timehist_sink rows = { &output, begin_output, print_row }, none = {};
	int err = timehist__run(&timehist, recording, &opts->timehist, &opts->input.filter,
				opts->style.has_rows ? &rows : &none);

	if (err)
		return err;
	if (!opts->style.has_rows)
		begin_output(&output);
	timehist_printer__end(&output.printer);
	return command__finish_output(&output.pager.out);
}

static int run(char **argv)
{
	struct options opts __cleanup(options__deinit) = {
		.timehist = { .chains = true, .max_depth = 5 },
	};
	int err = command__parse(&sched_timehist_command, argv, &opts) ?: settle(&opts);
	struct recording recording;
	const char *path;

	if (err)
		return err;
	path = only_input(&opts.input);
	if (!path)
		return -EINVAL;

	err = recording__open(&recording, source__of_path(path), &opts.input.recording);
	err = err ?: show(&recording, &opts) ?: session__verdict(&recording.session);
	recording__close(&recording);
	return err;
}

const struct command sched_timehist_command = {
	.name = "sched timehist",
	.summary = "Show every switch, with its wait, delay and run time",
	.options = options,
	.run = run,
};
