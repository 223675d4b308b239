// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "cmd/annotate.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"

static int option__view(void *field, const char *arg)
{
	static const char *const names[] = {
		[VIEW_SOURCE] = "source",
		[VIEW_JIT] = "jit",
		[VIEW_BYTECODE] = "bytecode",
		[VIEW_ALL] = "all",
	};

	return option__choose(field, arg, names, ARRAY_SIZE(names));
}

static int option__percent_type(void *field, const char *arg)
{
	struct percent_type type = { starts_with(arg, "global"), ends_with(arg, "-hits") };
	const char *rest = arg + strlen(type.is_global ? "global" : "local");

	if ((!type.is_global && !starts_with(arg, "local")) ||
	    (*rest && !streq(rest, "-period") && !streq(rest, "-hits")))
		return -EINVAL;
	*(struct percent_type *)field = type;
	return 0;
}

#define OPTIONS_TYPE struct annotate_opts
static const struct option_spec options[] = {
	OPT_GROUP(input_options, profile),
	OPT_VALUE('s', "symbol", "NAMES", names, "the same as NAME"),
	OPT_FLAG(0, "all", all, "every sampled function, not just the hottest"),
	OPT_CUSTOM(0, "percent-limit", "PERCENT", percent_limit, option__percent,
		   "every function with this share of the samples"),
	OPT_ALWAYS(0, "skip-missing", "go on past a function that has no code (default)"),
	OPT_ALWAYS(0, "skip-empty", "pass over events that have no samples (default)"),
	OPT_FLAG(0, "native", native, "user and kernel functions, rather than BPF"),
	OPT_CUSTOM(0, "view", "VIEW", style.view, option__view,
		   "source, bytecode, jit (default) or all"),
	OPT_VALUE(0, "source-dir", "DIR", source_dir, "look for source files here"),
	OPT_VALUE(0, "prefix", "DIR", source_dir, "the same"),
	OPT_VALUE(0, "prefix-strip", "N", nr_stripped,
		  "and only without the first N folders of their paths"),
	OPT_CUSTOM(0, "source", NULL, style.hides_source, option__negated,
		   "show source lines (default)"),
	OPT_ALWAYS('l', "print-line", "start with the sampled lines (default)"),
	OPT_FLAG('P', "full-paths", style.shows_full_paths, "show source files with their folders"),
	OPT_VALUE(0, "context", "N", style.context,
		  "source lines to show around each (default: 2)"),
	OPT_VALUE('e', "event", "NAME", event, "the event to show, if there are several"),
	OPT_CUSTOM(0, "percent-type", "TYPE", style.percent, option__percent_type,
		   "local (default) or global, and -period (default) or -hits"),
	OPT_FLAG('n', "show-nr-samples", style.shows_samples, "numbers of samples, not shares"),
	OPT_FLAG(0, "show-total-period", style.shows_periods, "periods, not shares"),
	OPT_VALUE(0, "objdump", "PROGRAM", style.objdump.program,
		  "have this spell the instructions"),
	OPT_VALUE('M', "disassembler-style", "STYLE", style.objdump.style,
		  "have objdump spell them so, such as intel"),
	OPT_FLAG(0, "asm-raw", style.shows_bytes, "each instruction's bytes too"),
	OPT_FORMAT(style.format),
	OPT_CUSTOM(0, "stdio", NULL, all, option__always, "print, rather than browse (default)"),
	OPT_FLAG(0, "stdio2", style.shows_offsets, "print native code as the browser shows it"),
	OPT_FLAG('q', "quiet", is_quiet, "give no warnings"),
	OPT_CUSTOM(0, "stdio-color", "WHEN", style.has_colour, option__colour,
		   "always, never or auto (default)"),
	OPT_GROUP(filter_options, profile.filter),
	OPT_END(),
};

static const struct refusal refusals[] = {
	{ .group = reading_refusals },
	{ "-D --dump-raw-trace", "'perf bpf report -D' prints the records" },
	{ "--data-type --insn-stat --type-stat",
	  "the types that instructions touch are not worked out; 'perf bpf mem report' names the variables" },
	{ "--group", "code is shown for one event at a time; choose it with -e" },
	{ "--tui --gtk",
	  "annotate always prints; 'perf bpf report' has the browser, where a annotates" },
	{},
};

static int print(struct annotator *annotator, const function_list *functions,
		 const struct annotate_style *style)
{
	struct pager pager __autopager = pager__open();

	return annotate__print(annotator, functions, style, &pager.out) ?:
		       command__finish_output(&pager.out);
}

/* Returns 1, having printed nothing, if it needs the user code that @profile was read without. */
static int annotate(struct profile *profile, const struct annotate_opts *opts)
{
	struct annotator annotator __cleanup(annotator__deinit) = {};
	function_list functions __autofree_array = {};
	struct event_choice chosen;
	int err = event_choice__init(&chosen, profile, opts->event);

	err = err ?: annotator__init(&annotator, &chosen, opts->source_dir);
	annotator.sources.nr_stripped = opts->nr_stripped;
	if (!err && profile->recording.kernel_only)
		err = annotate_opts__need_natives(opts, &annotator);
	err = err ?: annotate_opts__choose(opts, &annotator, &functions);
	err = err ?: print(&annotator, &functions, &opts->style);
	return err ?: profile__verdict(profile);
}

static int load_and_annotate(struct annotate_opts *opts, bool kernel_only)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	int result;

	opts->profile.recording.symbols.kernel_only = kernel_only;
	result = profiles__load(&profiles, &opts->profile) ?: annotate(profiles.all.items[0], opts);
	return result || kernel_only ? result : profiles__tell_of_unnamed(&profiles);
}

/*
 * BPF needs no user code, which takes long to unwind and name. Only the recording tells whether a
 * name is BPF's, so a file is first read without.
 */
static int read_as_needed(struct annotate_opts *opts)
{
	const char *input = only_input(&opts->profile);
	struct stat st;
	int result = 1;

	log__drop_repeats();
	if (!opts->native && !streq(input, "-") && !stat(input, &st) && S_ISREG(st.st_mode))
		result = load_and_annotate(opts, true);
	return result > 0 ? load_and_annotate(opts, false) : result;
}

static int settle(struct annotate_opts *opts)
{
	if (opts->nr_stripped && !opts->source_dir)
		return pr_fail(-EINVAL,
			       "--prefix-strip needs a folder to put in their place; give --prefix too");
	if (opts->style.hides_source &&
	    (opts->style.view == VIEW_SOURCE || opts->style.format != FORMAT_TEXT))
		return pr_fail(-EINVAL,
			       "--no-source is for instructions as text; leave it out, or --view and --format");
	if (opts->is_quiet)
		log__set_level(LOG_ERROR);
	opts->all |= opts->percent_limit > 0;
	return source_dir__check(opts->source_dir);
}

static int run(char **argv)
{
	struct annotate_opts opts = {
		.profile = { .details = BY_CHAIN },
		.style.view = VIEW_JIT,
		.style.context = DEFAULT_CONTEXT,
		.style.has_colour = terminal_has_colour(),
	};
	int nr_names = command__parse(&annotate_command, argv, &opts), err = min(nr_names, 0);

	if (!err && !only_input(&opts.profile))
		err = -EINVAL;
	for (int i = 0; !err && i < nr_names; i++)
		err = word_list__add(&opts.names, argv[i], strlen(argv[i]));
	err = err ?: settle(&opts);
	err = err ?: read_as_needed(&opts);

	word_list__deinit(&opts.names);
	profile_opts__deinit(&opts.profile);
	return err;
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show a function's source lines and code with their samples",
	.operands = "[NAME...]",
	.options = options,
	.refusals = refusals,
	.run = run,
};
