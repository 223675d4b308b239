// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/bpf/billing.h"
#include "base/log.h"
#include "base/outfile.h"
#include "cmd/builtin.h"
#include "cmd/diff/symbols.h"
#include "output/common/pager.h"
#include "output/diff/diff.h"
#include "output/diff/page.h"

struct diff_command_opts {
	struct profile_opts profile;
	struct diff_opts diff;
	struct diff_symbols_opts symbols;
	bool has_level, is_by_symbol; /* from --by */
	bool may_fall_back; /* to symbols, if no program has a cost */
	struct flame_opts flames;
	enum output_format format;
	double fail_above; /* NAN if it is not to fail */
	const char *event;
	const char *output;
	struct word_list paths[NR_DIFF_SIDES]; /* as they were given */
	size_t nr_old; /* of the profile's inputs, which have the old ones first */
};

static int option__by(void *field, const char *arg)
{
	static const char *const names[] = {
		[DIFF_PROGRAMS] = "program",
		[DIFF_FUNCTIONS] = "function",
		[DIFF_LINES] = "line",
		[DIFF_INLINED] = "inlined",
	};
	struct diff_command_opts *opts = field;

	opts->is_by_symbol = streq(arg, "symbol") || streq(arg, "sym");
	opts->has_level = !opts->is_by_symbol;
	return opts->has_level ? option__choose(&opts->diff.level, arg, names, ARRAY_SIZE(names)) :
				 0;
}

/* perf's -c and -C are not report's, which diff had first. Their values tell which is meant. */
static int option__method_or_comms(void *field, const char *arg)
{
	struct diff_command_opts *opts = field;

	if (diff_method__is_named(arg))
		return option__method(&opts->symbols, arg);
	return option__words(&opts->profile.filter.comms, arg);
}

static int option__cpus_or_comms(void *field, const char *arg)
{
	struct filter *filter = field;

	if (arg[strspn(arg, "0123456789,- ")])
		return option__words(&filter->comms, arg);
	return option__ids(&filter->cpus, arg);
}

#define OPTIONS_TYPE struct diff_command_opts
static const struct option_spec options[] = {
	OPT_CUSTOM(0, "old", "FILE", paths[OLD], option__path,
		   "an old recording, or a folder of them; give several"),
	OPT_CUSTOM(0, "new", "FILE", paths[NEW], option__path, "likewise a new one"),
	{ 0, "by", "WHAT", "program (default), function, inlined or line; or symbol, for all code",
	  option__by },
	OPT_CUSTOM(0, "fail-above", "PERCENT", fail_above, option__percent,
		   "exit with 1 if a row made its program so much costlier"),
	OPT_FLAG(0, "shares", diff.by_share,
		 "compare shares of the samples, not time per run; both must be of the same work"),
	OPT_FORMAT(format),
	OPT_VALUE('o', "output", "FILE", output,
		  "also write a flame graph (.svg) or a page (.html)"),
	OPT_FLAG(0, "bpf-only", flames.is_bpf_only, "in the graph, only stacks through a program"),
	OPT_FLAG(0, "lines", flames.has_lines, "in the graph, make BPF source lines frames"),
	OPT_VALUE('e', "event", "NAME", event, "the event to compare, if there are several"),
	OPT_CUSTOM('f', "force", NULL, event, option__always,
		   "read them whoever owns them (default)"),
	OPT_VALUE('j', "jobs", "N", profile.recording.jobs,
		  "threads to use (default: one for each CPU)"),
	OPT_GROUP(symbol_options, profile.recording),
	OPT_GROUP(diff_symbols_options, symbols),
	{ 'c', NULL, "METHOD|NAMES", "--compute, or else --comms", option__method_or_comms },
	OPT_CUSTOM('C', NULL, "CPUS|NAMES", profile.filter, option__cpus_or_comms,
		   "--cpu, or else --comms"),
	OPT_GROUP(filter_options, profile.filter),
	OPT_END(),
};

static const struct refusal refusals[] = {
	{ "-D --dump-raw-trace",
	  "it compares, and dumps nothing; use report -D on each recording" },
	{ "--cycles-hist",
	  "it is for -c cycles, which needs the cycles between branches; use -c delta" },
	{ "--stream",
	  "it matches the hottest runs of branches; for call chains, -o draws a flame graph of the changes" },
	{},
};

static const char *const default_inputs[] = { [OLD] = "perf.data.old", [NEW] = "perf.data" };

/* compare_profiles() returns it when the programs have nothing to show, and the symbols may. */
#define FALL_BACK INT_MAX

static int is_recording_name(const struct dirent *entry)
{
	return entry->d_name[0] != '.' &&
	       (ends_with(entry->d_name, ".data") || starts_with(entry->d_name, "perf.data"));
}

/* Adds @path, or if it is a folder, the recordings in it. */
static int add_input(struct word_list *inputs, const char *path)
{
	struct dirent **entries __autofree = NULL;
	int nr = scandir(path, &entries, is_recording_name, alphasort), err = 0;

	if (nr < 0)
		return option__path(inputs, path);
	for (int i = 0; i < nr; i++) {
		struct buf file __autobuf = {};

		buf__printf(&file, "%s/%s", path, entries[i]->d_name);
		err = err ?: file.err ?: option__path(inputs, buf__string(&file));
		free(entries[i]);
	}
	return nr ? err :
		    pr_fail(-ENOENT,
			    "the folder %s has no recordings; their names must end in .data", path);
}

static int name_inputs(struct diff_command_opts *opts, char **operands, int nr)
{
	struct word_list *inputs = &opts->profile.inputs;
	size_t nr_named = !!opts->paths[OLD].words.nr + !!opts->paths[NEW].words.nr;
	int err = 0;

	if (nr > NR_DIFF_SIDES || (nr && nr_named) || nr_named == 1)
		return pr_fail(-EINVAL,
			       "give diff only OLD and NEW, which may be folders, or else each recording with --old or --new");
	if (!opts->output && (opts->flames.has_lines || opts->flames.is_bpf_only))
		return pr_fail(-EINVAL,
			       "--lines and --bpf-only are for the flame graph; give -o, or for a table of lines, --by line");
	if (opts->diff.level == DIFF_INLINED && opts->profile.recording.symbols.no_inline)
		return pr_fail(-EINVAL,
			       "--by inlined compares inlined functions; leave out --no-inline");
	if (opts->output && !ends_with(opts->output, ".svg") && !page__is_named(opts->output))
		return pr_fail(-EINVAL,
			       "-o is for a flame graph or a page; give it a name that ends in .svg or .html");

	for (int side = 0; !err && side < NR_DIFF_SIDES; side++) {
		opts->nr_old = inputs->words.nr;
		if (!nr_named)
			err = add_input(inputs, side < nr ? operands[side] : default_inputs[side]);
		array__for_each(path, &opts->paths[side].words)
			err = err ?: add_input(inputs, *path);
	}
	for (size_t i = 0; !err && opts->output && i < inputs->words.nr; i++)
		err = outfile__check(opts->output, inputs->words.items[i]);
	return err;
}

static void warn_of_mismatch(const diff_inputs inputs[NR_DIFF_SIDES])
{
	const struct event *first = NULL, *other = NULL;
	bool chains_differ = false;

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		array__for_each(input, &inputs[side]) {
			first = first ?: input->event;
			other = event__is_like(first, input->event) ? other : input->event;
			chains_differ |= event__has(first, PERF_SAMPLE_CALLCHAIN) !=
					 event__has(input->event, PERF_SAMPLE_CALLCHAIN);
		}
	}
	if (other)
		pr_warn("comparing shares of %s with shares of %s; record both with the same -e",
			first->name, other->name);
	if (chains_differ)
		pr_warn("only one recording has call chains, and so the cost of helpers; record both with -g");
}

static int choose_events(const struct profiles *profiles, const struct diff_command_opts *opts,
			 diff_inputs inputs[NR_DIFF_SIDES])
{
	for (size_t i = 0; i < profiles->all.nr; i++) {
		struct profile *profile = profiles->all.items[i];
		struct event_choice chosen;
		int err = event_choice__init(&chosen, profile, opts->event);

		if (err)
			return err;
		if (!chosen.whole.samples)
			return pr_fail(-ENODATA,
				       "%s has no samples to compare; record under a load",
				       recording__name(&profile->recording));
		if (array__push(&inputs[i < opts->nr_old ? OLD : NEW], chosen))
			return -ENOMEM;
	}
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

	if (page__is_named(opts->output))
		diff__print_page(diff, &opts->flames, &svg);
	else
		diff__print_svg(diff, &opts->flames, &svg);
	return outfile__save(opts->output, &svg);
}

/* Returns the exit status. */
static int judge(const struct diff *diff, double limit)
{
	struct gate gate __cleanup(gate__deinit) = {};
	struct buf text __autobuf = {};
	const char *name;
	double percent = 0;

	if (gate__init(&gate, diff, limit / 100))
		return -ENOMEM;
	if (gate.row) {
		diff_row__print_name(gate.row, &text);
		percent = 100 * (gate.outcome == GATE_HOOK_FAILED ? gate.row->hook : gate.row->own)
					.slowdown;
	}
	name = buf__string(&text);

	switch (gate.outcome) {
	case GATE_PASSED:
		return EXIT_SUCCESS;
	case GATE_FAILED:
		pr_err("regression at %s: the program costs %.1f%% more, and --fail-above allows %g%%",
		       name, percent, limit);
		return EXIT_FAILURE;
	case GATE_HOOK_FAILED:
		pr_err("regression in the hook of %s: the bill is %.1f%% more, and --fail-above allows %g%%",
		       name, percent, limit);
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
			       "no verdict: %s seems to cost %.1f%% more, but that is within the noise; give several recordings a side",
			       name, percent);
	default:
		return pr_fail(-ENODATA,
			       "no verdict: %s is gone and another program is new, so it may have been renamed; name those to judge with --prog",
			       name);
	}
}

static int compare_profiles(const struct profiles *profiles, const struct diff_command_opts *opts,
			    diff_inputs inputs[NR_DIFF_SIDES])
{
	struct diff diff __cleanup(diff__deinit) = {};
	int err = choose_events(profiles, opts, inputs);

	err = err ?: diff__init(&diff, inputs, &opts->diff);
	if (!err && !diff.rows.nr && opts->may_fall_back)
		return FALL_BACK;
	if (!err)
		warn_of_mismatch(inputs);
	if (!err && !diff.rows.nr && !opts->output)
		return pr_fail(-ENODATA,
			       "neither recording has a sample in a BPF program%s; record while one is busy, or give --by symbol for other code",
			       opts->diff.progs->words.nr ? " that --prog names" : "");

	if (!err && diff.without_stages)
		pr_warn("comparing %s as a whole, as its inlined functions are not known on both sides; give --bpf-object for each build",
			diff.without_stages);
	if (!err && opts->output)
		err = save_graph(&diff, opts);
	err = err ?: print(&diff, opts->format);
	err = err ?: profiles__verdict(profiles);
	return err || isnan(opts->fail_above) ? err : judge(&diff, opts->fail_above);
}

/* One of the flags that only the comparison of programs has, or NULL. */
static const char *program_flag(const struct diff_command_opts *opts)
{
	if (opts->paths[OLD].words.nr || opts->paths[NEW].words.nr)
		return "--old or --new";
	if (opts->output || opts->flames.has_lines || opts->flames.is_bpf_only)
		return "the flame graph";
	if (!isnan(opts->fail_above))
		return "--fail-above";
	return opts->diff.by_share ? "--shares" : opts->has_level ? "that --by" : NULL;
}

/* A pipe cannot be read a second time, and perf has no folders of recordings. */
static bool are_plain_files(char **operands, int nr)
{
	struct stat st;

	for (int i = 0; i < NR_DIFF_SIDES; i++) {
		const char *path = i < nr ? operands[i] : default_inputs[i];

		if (streq(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
			return false;
	}
	return true;
}

static int compare_programs(struct diff_command_opts *opts, char **operands, int nr)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	diff_inputs inputs[NR_DIFF_SIDES] = {};
	struct symbolizer_opts *symbols = &opts->profile.recording.symbols;
	int result;

	opts->profile.details = BY_COMM;
	profile_opts__bill(&opts->profile);
	opts->diff.progs = &opts->profile.filter.progs;
	symbols->kernel_only = !opts->output || opts->flames.is_bpf_only;
	symbols->no_inline |= !opts->output && opts->diff.level != DIFF_INLINED;
	result = name_inputs(opts, operands, nr);
	result = result ?: profiles__load(&profiles, &opts->profile);
	result = result ?: compare_profiles(&profiles, opts, inputs);
	if (!result && opts->output)
		result = profiles__tell_of_unnamed(&profiles);

	for (int side = 0; side < NR_DIFF_SIDES; side++)
		array__deinit(&inputs[side]);
	return result;
}

static int compare_symbols(struct diff_command_opts *opts, char **operands, int nr)
{
	int err = 0;

	word_list__deinit(&opts->profile.inputs);
	for (int i = 0; !err && i < max(nr, NR_DIFF_SIDES); i++)
		err = option__path(&opts->profile.inputs, i < nr ? operands[i] : default_inputs[i]);

	opts->profile.before_filters = NULL;
	opts->profile.recording.symbols.kernel_only = false;
	opts->symbols.diff.event = opts->event;
	return err ?: diff_symbols__run(&opts->symbols, &opts->profile, opts->format);
}

/* The flags choose the comparison. If they do not, it is of programs, unless none has a cost. */
static int run_comparison(struct diff_command_opts *opts, char **operands, int nr)
{
	const char *for_programs = program_flag(opts);
	const char *for_symbols = opts->is_by_symbol ? "--by symbol" :
						       diff_symbols_opts__flag(&opts->symbols);
	bool is_open = !for_programs && !opts->profile.filter.progs.words.nr &&
		       opts->format == FORMAT_TEXT;
	int result;

	if (for_symbols && for_programs)
		return pr_fail(-EINVAL,
			       "%s is for comparing symbols, and %s for BPF programs; leave one out",
			       for_symbols, for_programs);
	if (for_symbols || (nr > NR_DIFF_SIDES && !for_programs))
		return compare_symbols(opts, operands, nr);

	opts->may_fall_back = is_open && are_plain_files(operands, nr);
	if (opts->may_fall_back)
		log__drop_repeats();
	result = compare_programs(opts, operands, nr);
	if (result == FALL_BACK)
		return compare_symbols(opts, operands, nr);

	if (!result && opts->may_fall_back && isatty(STDOUT_FILENO))
		pr_info("these are the BPF programs; --by symbol compares all code, as perf diff does");
	return result;
}

static int run(char **argv)
{
	struct diff_command_opts opts = { .symbols.diff.order = 1, .fail_above = NAN };
	int nr = command__parse(&diff_command, argv, &opts), result = min(nr, 0);
	u64 order;

	/* perf's -o is --order. A file's name needs a suffix, and so is no number. */
	if (!result && opts.output && parse_u64(opts.output, &order)) {
		opts.symbols.has_order = true;
		opts.symbols.diff.order = min(order, U32_MAX);
		opts.output = NULL;
	}
	result = result ?: run_comparison(&opts, argv, nr);

	for (int side = 0; side < NR_DIFF_SIDES; side++)
		word_list__deinit(&opts.paths[side]);
	profile_opts__deinit(&opts.profile);
	return result;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Compare the cost of BPF programs, or of all symbols, between recordings",
	.operands = "[OLD [NEW...]]",
	.options = options,
	.refusals = refusals,
	.run = run,
};
