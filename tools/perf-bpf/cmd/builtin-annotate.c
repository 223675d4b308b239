// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "env/hook.h"
#include "format/count.h"
#include "output/annotate/annotate.h"
#include "output/common/colour.h"
#include "output/common/pager.h"

struct annotate_opts {
	struct profile_opts profile;
	struct annotate_style style;
	struct word_list names;
	const char *event;
	const char *source_dir;
	bool all;
};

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

static bool terminal_has_colour(void)
{
	return isatty(STDOUT_FILENO) && !colour__is_unwanted() &&
	       !streq(getenv("TERM") ?: "dumb", "dumb");
}

static int option__colour(void *field, const char *arg)
{
	if (!streq(arg, "always") && !streq(arg, "never") && !streq(arg, "auto"))
		return -EINVAL;
	*(bool *)field = streq(arg, "auto") ? terminal_has_colour() : streq(arg, "always");
	return 0;
}

#define OPTIONS_TYPE struct annotate_opts
static const struct option_spec options[] = {
	OPT_GROUP(input_options, profile),
	OPT_VALUE('s', "symbol", "NAMES", names, "the same as NAME"),
	OPT_FLAG(0, "all", all, "every sampled function, not just the hottest program's"),
	OPT_CUSTOM(0, "view", "VIEW", style.view, option__view,
		   "source, bytecode, jit (default) or all"),
	OPT_VALUE(0, "source-dir", "DIR", source_dir, "look for source files here"),
	OPT_VALUE(0, "context", "N", style.context,
		  "source lines to show around each (default: 2)"),
	OPT_VALUE('e', "event", "NAME", event, "the event to show, if there are several"),
	OPT_CUSTOM(0, "percent-type", "TYPE", style.percent, option__percent_type,
		   "local (default) or global, and -period (default) or -hits"),
	OPT_FLAG('n', "show-nr-samples", style.shows_samples, "numbers of samples, not shares"),
	OPT_FLAG(0, "asm-raw", style.shows_bytes, "each instruction's bytes too"),
	OPT_FORMAT(style.format),
	OPT_CUSTOM(0, "stdio", NULL, all, option__always, "print, rather than browse (default)"),
	OPT_CUSTOM(0, "stdio-color", "WHEN", style.has_colour, option__colour,
		   "always, never or auto (default)"),
	OPT_GROUP(filter_options, profile.filter),
	OPT_END(),
};

/* Why the code of @function is not there, and what to do about it. */
static void explain_no_code(const struct bpf_function *function, enum log_level level)
{
	if (!function->prog)
		log__print(level,
			   "the recording has the name of %s but not its code; record with 'perf bpf record', which keeps it",
			   function->name);
	else if (function->prog->code_withheld || function->prog->info.jited_prog_len)
		log__print(level,
			   "the kernel withheld the code of %s; record as root (or with CAP_SYSLOG) and with the sysctl kernel.kptr_restrict below 2",
			   function->name);
	else
		log__print(level,
			   "%s was not JIT-compiled, so no sample points into it; set the sysctl net.core.bpf_jit_enable to 1, and load it again",
			   function->name);
}

static int explain_no_function(const struct annotator *annotator, const struct annotate_opts *opts)
{
	const struct word_list *progs = &opts->profile.filter.progs;
	const struct word_list *names = opts->names.words.nr ? &opts->names : progs;
	const char *where = names != progs && progs->words.nr ? " under --prog" : "";
	const char *input = recording__name(&annotator->profile->recording);
	const struct bpf_function *hottest;

	if (!annotator->functions.nr)
		return pr_fail(-ENOENT,
			       "%s has no BPF programs; record as root with 'perf bpf record' while one runs ('perf annotate' does other code)",
			       input);

	hottest = annotator->functions.items[0];
	if (names->words.nr)
		return pr_fail(-ENOENT,
			       "%s has no BPF function or program '%s'%s; try '%s', or 'perf bpf progs -i' for a list",
			       input, names->words.items[0], where, hottest->name);

	array__for_each(function, &annotator->functions) {
		if ((*function)->prog && (*function)->prog->code_withheld) {
			explain_no_code(*function, LOG_ERROR);
			return -ENODATA;
		}
	}
	return pr_fail(-ENOENT,
		       "no sample in %s is in a BPF program; record while one is busy, or name one, such as '%s', to see its code",
		       input, hottest->name);
}

static bool has_view(const struct bpf_function *function, enum listing_view view)
{
	if (view == VIEW_SOURCE && function->prog && prog__count(function->prog, PROG_LINE_INFO))
		return true;
	if ((view & VIEW_BYTECODE) && function->prog &&
	    prog__count(function->prog, PROG_XLATED_INSNS))
		return true;
	return view != VIEW_BYTECODE && bpf_function__has_code(function);
}

/* Fails only if there is nothing at all to show. */
static int check_code(const function_list *functions, enum listing_view view)
{
	const struct bpf_function *lacking = NULL;
	enum log_level level = LOG_ERROR;

	array__for_each(function, functions) {
		if (has_view(*function, view))
			level = LOG_WARNING;
		if (!lacking && (!has_view(*function, view) || !bpf_function__has_code(*function)))
			lacking = *function;
	}

	if (lacking && bpf_function__has_code(lacking))
		log__print(level,
			   "the recording has no bytecode for %s, as perf saves none; use --view jit, or 'perf bpf record'",
			   lacking->name);
	else if (lacking)
		explain_no_code(lacking, level);
	return lacking && level == LOG_ERROR ? -ENODATA : 0;
}

static int choose_functions(const struct annotator *annotator, const struct annotate_opts *opts,
			    function_list *functions)
{
	const struct word_list *progs = &opts->profile.filter.progs;
	bool is_named = opts->names.words.nr || progs->words.nr;
	size_t nr = 1;

	array__for_each(name, &opts->names.words) {
		struct annotate_opts one = *opts;

		one.names.words.items = name;
		one.names.words.nr = 1;
		if (annotator__select(annotator, &one.names, progs, functions))
			return -ENOMEM;
		if (!functions->nr)
			return explain_no_function(annotator, &one);
		functions->nr = 0;
	}

	if (annotator__select(annotator, &opts->names, progs, functions))
		return -ENOMEM;
	if (!functions->nr || (!is_named && !annotator->functions.items[0]->stacks.nr))
		return explain_no_function(annotator, opts);

	if (!is_named && !opts->all && opts->style.format == FORMAT_TEXT) {
		while (nr < functions->nr && functions->items[nr]->prog &&
		       functions->items[nr]->prog == functions->items[0]->prog)
			nr++;
		functions->nr = nr;
	}
	return check_code(functions, opts->style.view);
}

static int warn_of_gaps(struct annotator *annotator, const struct bpf_function *first)
{
	const struct perf_env *env = profile__env(annotator->profile);
	const struct event *event = annotator->chosen.event;
	const struct func_code *code;

	if (!first->stacks.nr && attr__is_clock(&event->attr) &&
	    prog_facts__has_irqs_off(facts__prog(&env->facts, first->prog_id)))
		pr_warn("%s runs with interrupts off, where %s cannot sample; 'perf bpf progs' has its cost from run statistics",
			first->name, event->name);
	if (!event__has(event, PERF_SAMPLE_CALLCHAIN))
		pr_warn("the recording has no call chains, so TOTAL lacks helpers; record with -g");
	if (!bpf_function__has_code(first))
		return 0;

	if (callsites__code(&annotator->charger.sites, first->prog, first->index, &code))
		return -ENOMEM;
	if (!code->native.is_decoded)
		pr_warn("this build cannot disassemble %s, and shows its bytes; --view source and bytecode still work",
			env->arch ?: "code for an unnamed machine");
	return 0;
}

static int print(struct annotator *annotator, const function_list *functions,
		 const struct annotate_style *style)
{
	struct pager pager __autopager = pager__open();

	annotate__print(annotator, functions, style, &pager.out);
	return command__finish_output(&pager.out);
}

static int annotate(struct profile *profile, const struct annotate_opts *opts)
{
	struct annotator annotator __cleanup(annotator__deinit) = {};
	function_list functions __autofree_array = {};
	struct event_choice chosen;
	int err = event_choice__init(&chosen, profile, opts->event);

	err = err ?: annotator__init(&annotator, &chosen, opts->source_dir);
	err = err ?: choose_functions(&annotator, opts, &functions);
	err = err ?: warn_of_gaps(&annotator, functions.items[0]);
	err = err ?: print(&annotator, &functions, &opts->style);
	return err ?: profile__verdict(profile);
}

static int run(char **argv)
{
	struct annotate_opts opts = {
		.profile = { .details = BY_CHAIN, .recording.symbols.kernel_only = true },
		.style.view = VIEW_JIT,
		.style.context = DEFAULT_CONTEXT,
		.style.has_colour = terminal_has_colour(),
	};
	int nr_names = command__parse(&annotate_command, argv, &opts), err = min(nr_names, 0);
	struct profiles profiles = {};

	if (!err && !only_input(&opts.profile))
		err = -EINVAL;
	for (int i = 0; !err && i < nr_names; i++)
		err = word_list__add(&opts.names, argv[i], strlen(argv[i]));
	err = err ?: source_dir__check(opts.source_dir);
	err = err ?: profiles__load(&profiles, &opts.profile);
	err = err ?: annotate(profiles.all.items[0], &opts);

	profiles__deinit(&profiles);
	word_list__deinit(&opts.names);
	profile_opts__deinit(&opts.profile);
	return err;
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show a BPF function's source lines and code with their samples",
	.operands = "[NAME...]",
	.options = options,
	.run = run,
};
