// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/log.h"
#include "base/outfile.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"
#include "output/diff/diff.h"

struct diff_command_opts {
	struct profile_opts profile;
	struct diff_opts diff;
	struct flame_opts flames;
	enum output_format format;
	double fail_above; /* NAN if it is not to fail */
	const char *event;
	const char *output;
};

static int option__by(void *field, const char *arg)
{
	static const char *const names[] = {
		[DIFF_PROGRAMS] = "program",
		[DIFF_FUNCTIONS] = "function",
		[DIFF_LINES] = "line",
	};

	return option__choose(field, arg, names, ARRAY_SIZE(names));
}

static int option__percent(void *field, const char *arg)
{
	char *number __autofree = strndup(arg, strlen(arg) - ends_with(arg, "%"));

	if (!number)
		return -ENOMEM;
	return parse_double(number, field) && *(double *)field >= 0 ? 0 : -EINVAL;
}

#define OPTIONS_TYPE struct diff_command_opts
static const struct option_spec options[] = {
	OPT_CUSTOM(0, "by", "WHAT", diff.level, option__by, "program (default), function or line"),
	OPT_CUSTOM(0, "fail-above", "PERCENT", fail_above, option__percent,
		   "exit with 1 if a row made its program so much costlier"),
	OPT_FLAG(0, "shares", diff.by_share,
		 "compare shares of the samples, not time per run; both must be of the same work"),
	OPT_FORMAT(format),
	OPT_VALUE('o', "output", "FILE", output, "also write a red and blue flame graph, as SVG"),
	OPT_FLAG(0, "bpf-only", flames.is_bpf_only, "in the graph, only stacks through a program"),
	OPT_FLAG(0, "lines", flames.has_lines, "in the graph, make BPF source lines frames"),
	OPT_VALUE('e', "event", "NAME", event, "the event to compare, if there are several"),
	OPT_CUSTOM('f', "force", NULL, event, option__always,
		   "read them whoever owns them (default)"),
	OPT_VALUE('j', "jobs", "N", profile.recording.jobs,
		  "threads to use (default: one for each CPU)"),
	OPT_GROUP(symbol_options, profile.recording),
	OPT_GROUP(filter_options, profile.filter),
	OPT_END(),
};

static int name_inputs(struct diff_command_opts *opts, char **operands, int nr)
{
	const char *paths[] = { nr ? operands[0] : "perf.data.old",
				nr > 1 ? operands[1] : "perf.data" };
	int err = 0;

	if (nr > NR_DIFF_SIDES)
		return pr_fail(-EINVAL, "diff compares two recordings; give it only OLD and NEW");
	if (!opts->output && (opts->flames.has_lines || opts->flames.is_bpf_only))
		return pr_fail(-EINVAL,
			       "--lines and --bpf-only are for the flame graph; give -o, or for a table of lines, --by line");
	if (opts->output && !ends_with(opts->output, ".svg"))
		return pr_fail(-EINVAL,
			       "-o is for a flame graph; give it a name that ends in .svg");

	for (int side = 0; !err && side < NR_DIFF_SIDES; side++) {
		err = opts->output ? outfile__check(opts->output, paths[side]) : 0;
		err = err ?: option__path(&opts->profile.inputs, paths[side]);
	}
	return err;
}

static int choose_events(const struct profiles *profiles, const char *name,
			 struct event_choice chosen[NR_DIFF_SIDES])
{
	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		const char *input = recording__name(&profiles->all.items[side]->recording);
		int err = event_choice__init(&chosen[side], profiles->all.items[side], name);

		if (err)
			return err;
		if (!chosen[side].whole.samples)
			return pr_fail(-ENODATA,
				       "%s has no samples to compare; record under a load", input);
	}

	if (!event__is_like(chosen[OLD].event, chosen[NEW].event))
		pr_warn("comparing shares of %s with shares of %s; record both with the same -e",
			chosen[OLD].event->name, chosen[NEW].event->name);
	if (event__has(chosen[OLD].event, PERF_SAMPLE_CALLCHAIN) !=
	    event__has(chosen[NEW].event, PERF_SAMPLE_CALLCHAIN))
		pr_warn("only one recording has call chains, and so the cost of helpers; record both with -g");
	return 0;
}

static int print(const struct diff *diff, enum output_format format)
{
	struct pager pager __autopager = pager__open();

	diff__print(diff, format, &pager.out);
	return command__finish_output(&pager.out);
}

static int save_graph(const struct diff *diff, const struct diff_command_opts *opts)
{
	struct buf svg __autobuf = {};

	diff__print_svg(diff, &opts->flames, &svg);
	return outfile__save(opts->output, &svg);
}

/* Returns the exit status. */
static int judge(const struct diff *diff, double limit)
{
	struct gate gate __cleanup(gate__deinit) = {};
	struct buf text __autobuf = {};
	const char *name;

	if (gate__init(&gate, diff, limit / 100))
		return -ENOMEM;
	if (gate.row)
		diff_row__print_name(gate.row, &text);
	name = buf__string(&text);

	switch (gate.outcome) {
	case GATE_PASSED:
		return EXIT_SUCCESS;
	case GATE_FAILED:
		pr_err("regression at %s: the program costs %.1f%% more, and --fail-above allows %g%%",
		       name, 100 * gate.row->slowdown, limit);
		return EXIT_FAILURE;
	case GATE_NOTHING_IN_COMMON:
		return pr_fail(-ENODATA,
			       "no verdict: no program ran in both recordings; record both under the same load");
	case GATE_NO_RUN_TIMES:
		return pr_fail(-ENODATA,
			       "no verdict: the time per run of %s is not in both recordings; make them with 'perf bpf record --run-stats', or if they did the same work, give --shares",
			       name);
	case GATE_TOO_NOISY:
		return pr_fail(-ENODATA,
			       "no verdict: %s seems to cost %.1f%% more, but that is within the noise; record for longer",
			       name, 100 * gate.row->slowdown);
	default:
		return pr_fail(-ENODATA,
			       "no verdict: %s is gone and another program is new, so it may have been renamed; name those to judge with --prog",
			       name);
	}
}

static int compare_profiles(const struct profiles *profiles, const struct diff_command_opts *opts)
{
	struct diff diff __cleanup(diff__deinit) = {};
	struct event_choice chosen[NR_DIFF_SIDES];
	int err = choose_events(profiles, opts->event, chosen);

	err = err ?: diff__init(&diff, chosen, &opts->diff);
	if (!err && !diff.rows.nr && !opts->output)
		return pr_fail(-ENODATA,
			       "neither recording has a sample in a BPF program%s; record while one is busy ('perf diff' does other code)",
			       opts->diff.progs->words.nr ? " that --prog names" : "");

	if (!err && opts->output)
		err = save_graph(&diff, opts);
	err = err ?: print(&diff, opts->format);
	err = err ?: profiles__verdict(profiles);
	return err || isnan(opts->fail_above) ? err : judge(&diff, opts->fail_above);
}

static int run(char **argv)
{
	struct diff_command_opts opts = {
		.profile.details = BY_CHAIN | BY_COMM,
		.fail_above = NAN,
	};
	struct profiles profiles __cleanup(profiles__deinit) = {};
	int nr = command__parse(&diff_command, argv, &opts), result = min(nr, 0);

	opts.diff.progs = &opts.profile.filter.progs;
	opts.profile.recording.symbols.kernel_only = !opts.output || opts.flames.is_bpf_only;
	result = result ?: name_inputs(&opts, argv, nr);
	result = result ?: profiles__load(&profiles, &opts.profile);
	result = result ?: compare_profiles(&profiles, &opts);

	profile_opts__deinit(&opts.profile);
	return result;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Compare the cost of BPF programs, functions or lines in two recordings",
	.operands = "[OLD [NEW]]",
	.options = options,
	.run = run,
};
