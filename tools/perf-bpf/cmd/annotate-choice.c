// SPDX-License-Identifier: GPL-2.0-only
/* Which functions annotate shows, and what it says when there is nothing to show. */
#include "base/log.h"
#include "cmd/annotate.h"
#include "format/count.h"

/* Without a name, text has at most so many native functions. */
#define NR_HOTTEST 3

/* Why the code of @function is not there, and what to do about it. */
static void explain_no_code(const struct function *function, enum log_level level)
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
	const struct function *hottest;

	if (opts->names.words.nr && (opts->native || !annotator->functions.nr))
		return pr_fail(-ENOENT,
			       "%s has no sample in a function '%s'%s; 'perf bpf report' lists those that have some",
			       input, names->words.items[0], where);
	if (opts->native)
		return pr_fail(-ENOENT,
			       "no sample in %s is in a native function with a name; 'perf bpf report' shows where they are",
			       input);
	if (!annotator->functions.nr)
		return pr_fail(-ENOENT,
			       "%s has no BPF programs, and no sample in a function with a name; record as root with 'perf bpf record' while one runs",
			       input);

	hottest = annotator->functions.items[0];
	if (opts->names.words.nr && !hottest->stacks.nr && annotator->natives.nr)
		hottest = annotator->natives.items[0];
	if (opts->names.words.nr)
		return pr_fail(-ENOENT,
			       "%s has no sampled function or BPF program '%s'%s; try '%s', or 'perf bpf report' for a list",
			       input, names->words.items[0], where, hottest->name);
	if (names->words.nr)
		return pr_fail(-ENOENT,
			       "%s has no BPF function or program '%s'; try '%s', or 'perf bpf progs -i' for a list",
			       input, names->words.items[0], hottest->name);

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

static bool has_view(const struct function *function, enum listing_view view)
{
	if (view == VIEW_SOURCE && function->prog && prog__count(function->prog, PROG_LINE_INFO))
		return true;
	if ((view & VIEW_BYTECODE) && function->prog &&
	    prog__count(function->prog, PROG_XLATED_INSNS))
		return true;
	return view != VIEW_BYTECODE && function__has_jit_code(function);
}

/* Fails only if there is nothing at all to show. */
static int check_bpf_code(const function_list *functions, enum listing_view view)
{
	const struct function *lacking = NULL;
	enum log_level level = LOG_ERROR;

	array__for_each(function, functions) {
		if (has_view(*function, view))
			level = LOG_WARNING;
		if (!lacking && (!has_view(*function, view) || !function__has_jit_code(*function)))
			lacking = *function;
	}

	if (lacking && function__has_jit_code(lacking))
		log__print(level,
			   "the recording has no bytecode for %s, as perf saves none; use --view jit, or 'perf bpf record'",
			   lacking->name);
	else if (lacking)
		explain_no_code(lacking, level);
	return lacking && level == LOG_ERROR ? -ENODATA : 0;
}

/* Returns 1 if @name is that of a BPF function or program, 0 if not, or -ENOMEM. */
static int means_bpf(const struct annotator *annotator, const struct annotate_opts *opts,
		     char **name)
{
	struct word_list one = { .words = { .items = name, .nr = 1 } };
	function_list functions __autofree_array = {};

	if (opts->native)
		return 0;
	return annotator__select(annotator, &one, &opts->profile.filter.progs, &functions) ?:
		       functions.nr > 0;
}

static bool has_bpf_samples(const struct annotator *annotator)
{
	return annotator->functions.nr && annotator->functions.items[0]->stacks.nr;
}

int annotate_opts__need_natives(const struct annotate_opts *opts, const struct annotator *annotator)
{
	array__for_each(name, &opts->names.words) {
		int result = means_bpf(annotator, opts, name);

		if (result <= 0)
			return result ?: 1;
	}
	return opts->native || (!opts->names.words.nr && !opts->profile.filter.progs.words.nr &&
				!has_bpf_samples(annotator));
}

/* As in perf, --percent-limit goes by the samples in a function's own code. */
static void drop_cheap(const struct annotator *annotator, const struct annotate_opts *opts,
		       function_list *functions)
{
	double least = (double)annotator->chosen.whole.period * opts->percent_limit / 100;
	size_t kept = 0;

	array__for_each(function, functions) {
		if ((double)(*function)->heat.self.period >= least)
			functions->items[kept++] = *function;
	}
	functions->nr = kept;
}

static int choose_bpf(const struct annotator *annotator, const struct annotate_opts *opts,
		      function_list *functions)
{
	const struct word_list *progs = &opts->profile.filter.progs;
	bool is_named = opts->names.words.nr || progs->words.nr;
	size_t nr = 1;

	if (opts->native || (!is_named && !has_bpf_samples(annotator)))
		return 0;
	if (annotator__select(annotator, &opts->names, progs, functions))
		return -ENOMEM;

	drop_cheap(annotator, opts, functions);
	if (functions->nr && !is_named && !opts->all && opts->style.format == FORMAT_TEXT) {
		while (nr < functions->nr && functions->items[nr]->prog &&
		       functions->items[nr]->prog == functions->items[0]->prog)
			nr++;
		functions->nr = nr;
	}
	return 0;
}

static bool is_listed(const function_list *functions, const struct function *function)
{
	array__for_each(listed, functions) {
		if (*listed == function)
			return true;
	}
	return false;
}

/* A library's symbol may end in its version, as "clock_gettime@@GLIBC_2.17" does. */
static bool is_called(const struct function *function, const char *name)
{
	const char *rest = starts_with(function->name, name) ? function->name + strlen(name) : NULL;

	return rest && (!*rest || (*rest == '@' && !ends_with(rest, "@plt")));
}

static int add_named(const struct annotator *annotator, const struct annotate_opts *opts,
		     char **name, function_list *natives)
{
	struct annotate_opts one = *opts;
	int result = means_bpf(annotator, opts, name);
	bool is_found = false;

	if (result)
		return min(result, 0);
	array__for_each(function, &annotator->natives) {
		if (!(*function)->stacks.nr || !is_called(*function, *name))
			continue;
		is_found = true;
		if (!is_listed(natives, *function) && array__push(natives, *function))
			return -ENOMEM;
	}

	one.names.words.items = name;
	one.names.words.nr = 1;
	return is_found ? 0 : explain_no_function(annotator, &one);
}

static int list_candidates(struct annotator *annotator, const struct annotate_opts *opts,
			   function_list *natives)
{
	int err = annotator__list_natives(annotator);

	array__for_each(name, &opts->names.words)
		err = err ?: add_named(annotator, opts, name, natives);
	array__for_each(function, &annotator->natives) {
		if (!err && !opts->names.words.nr && (*function)->heat.self.samples)
			err = array__push(natives, *function);
	}
	return err;
}

static bool has_withheld_code(const struct annotator *annotator)
{
	array__for_each(function, &annotator->functions) {
		if ((*function)->prog && (*function)->prog->code_withheld)
			return true;
	}
	return false;
}

static int explain_no_native_code(const struct function *function, size_t nr_others,
				  enum log_level level)
{
	struct buf why __autobuf = {};

	function__explain_no_code(function, &why);
	if (nr_others)
		buf__printf(&why, " (%zu more %s none)", nr_others, nr_others > 1 ? "have" : "has");
	log__print(level, "%s", buf__string(&why));
	return why.err ?: level == LOG_ERROR ? -ENODATA : 0;
}

/* Adds those that have code. Fails only if that leaves nothing at all to show. */
static int choose_natives(struct annotator *annotator, const struct annotate_opts *opts,
			  function_list *functions)
{
	bool wants_all = opts->names.words.nr || opts->all || opts->style.format != FORMAT_TEXT;
	function_list candidates __autofree_array = {};
	const struct function *lacking = NULL;
	size_t nr_lacking = 0;
	int err = list_candidates(annotator, opts, &candidates);

	drop_cheap(annotator, opts, &candidates);
	for (size_t i = 0; !err && i < candidates.nr && (wants_all || functions->nr < NR_HOTTEST);
	     i++) {
		struct function_code code;

		err = annotator__read_code(annotator, candidates.items[i], &code);
		if (code.bytes)
			err = err ?: array__push(functions, candidates.items[i]);
		else if (!nr_lacking++)
			lacking = candidates.items[i];
	}
	if (err || !lacking)
		return err;

	/* A kernel that hides the programs' addresses is why no sample is in one. */
	if (!functions->nr && !opts->names.words.nr && !opts->native &&
	    has_withheld_code(annotator))
		return 0;
	return explain_no_native_code(lacking, nr_lacking - 1,
				      functions->nr ? LOG_WARNING : LOG_ERROR);
}

static int warn_of_gaps(struct annotator *annotator, const struct function *first)
{
	const struct perf_env *env = profile__env(annotator->profile);
	const struct event *event = annotator->chosen.event;
	const struct func_code *code;

	if (!first->stacks.nr && attr__is_clock(&event->attr) &&
	    prog_facts__has_irqs_off(facts__prog(&env->facts, first->prog_id)))
		pr_warn("%s runs with interrupts off, where %s cannot sample; 'perf bpf progs' has its cost from run statistics",
			first->name, event->name);
	if (!event__has(event, PERF_SAMPLE_CALLCHAIN) && !function__is_native(first))
		pr_warn("the recording has no call chains, so TOTAL lacks helpers; record with -g");
	if (!function__has_jit_code(first))
		return 0;

	if (callsites__code(&annotator->charger.sites, first->prog, first->index, &code))
		return -ENOMEM;
	if (!code->native.is_decoded)
		pr_warn("this build cannot disassemble %s, and shows its bytes; --view source and bytecode still work",
			env->arch ?: "code for an unnamed machine");
	return 0;
}

int annotate_opts__choose(const struct annotate_opts *opts, struct annotator *annotator,
			  function_list *functions)
{
	int needs_natives = annotate_opts__need_natives(opts, annotator);
	int err = min(needs_natives, 0) ?: choose_bpf(annotator, opts, functions);
	function_list bpf = *functions;

	if (!err && needs_natives)
		err = choose_natives(annotator, opts, functions);
	if (!err && !functions->nr && opts->percent_limit > 0)
		return pr_fail(-ENOENT,
			       "no such function has %g%% of the samples; lower --percent-limit",
			       opts->percent_limit);
	if (err || !functions->nr)
		return err ?: explain_no_function(annotator, opts);

	if (!bpf.nr && opts->style.view == VIEW_BYTECODE)
		return pr_fail(-ENODATA, "%s is not BPF, and has no bytecode; leave out --view",
			       functions->items[0]->name);
	bpf.items = functions->items;
	return check_bpf_code(&bpf, opts->style.view) ?:
							warn_of_gaps(annotator, functions->items[0]);
}
