// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "base/outfile.h"
#include "capture/load/verify.h"
#include "cmd/builtin.h"
#include "cmd/common/object-options.h"
#include "cmd/common/reading.h"
#include "cmd/common/recording.h"
#include "output/common/pager.h"
#include "output/export/export.h"
#include "output/page/page.h"
#include "output/verify/verify.h"

/* The kernel takes no longer log. */
#define MAX_LOG GiB
#define LEAST_LOG MiB

struct verify_opts {
	struct object_opts object;
	struct verify_report report;
	struct profile_opts profile;
	double fail_above; /* NAN if it is not to fail */
	const char *output, *source_dir;
	u64 max_log;
};

#define OPTIONS_TYPE struct verify_opts
static const struct option_spec options[] = {
	OPT_GROUP(object_options, object),
	OPT_FLAG('v', "verbose", report.is_verbose, "each program by function, stage and line"),
	OPT_VALUE('o', "output", "FILE", output,
		  "also write a page (.html), or a flame graph (.svg, .folded)"),
	OPT_CUSTOM(0, "fail-above", "PERCENT", fail_above, option__percent,
		   "exit with 1 if a program takes so much more work than before"),
	OPT_CUSTOM(0, "max-log", "SIZE", max_log, option__size,
		   "read no more of each program's log (default: 1G)"),
	OPT_VALUE(0, "source-dir", "DIR", source_dir, "look for source files here"),
	OPT_INLINE(profile.recording.symbols.no_inline),
	OPT_FORMAT(report.style.format),
	OPT_END(),
};

static int check_opts(const struct verify_opts *opts, char **paths, int nr)
{
	const struct export_format *format = opts->output ? export_format__of_path(opts->output) :
							    NULL;
	int err = check_object_operands(nr, opts->fail_above);

	if (!err && opts->output && (!format || format->is_binary))
		return pr_fail(-EINVAL,
			       "-o is for a page or a flame graph; give it a name that ends in .html, .svg or .folded");
	if (!err && (opts->max_log < LEAST_LOG || opts->max_log > MAX_LOG))
		return pr_fail(-EINVAL,
			       "the log can have from 1M to 1G; give --max-log such a size");
	for (int i = 0; !err && opts->output && i < nr; i++)
		err = outfile__check(opts->output, paths[i]);
	return err ?: source_dir__check(opts->source_dir);
}

static int verify_objects(const struct verify_opts *opts, char **paths, int nr,
			  struct verification *results)
{
	struct user_object objects[MAX_OBJECTS] = {};
	int err = 0;

	for (int i = 0; !err && i < nr; i++)
		err = user_object__open(&objects[i], paths[i], &opts->object);
	err = err ?: user_objects__check_names(objects, nr);

	/* Only the page shows more of the old one than its counts. */
	for (int i = 0; i < nr; i++) {
		u64 max_log = i + 1 == nr || page__is_named(opts->output) ? opts->max_log : 0;

		err = err ?: user_object__profile_verifier(&objects[i], max_log, &results[i]);
		user_object__close(&objects[i]);
	}
	return err;
}

static int save_graph(const struct verify_opts *opts, struct event_choice *chosen)
{
	struct export_job job = { { chosen, 1 },
				  { .has_lines = true, .is_by_period = true },
				  opts->report.new->path };
	struct buf out __autobuf = {};

	export_format__of_path(opts->output)->print(&job, &out);
	return outfile__save(opts->output, &out);
}

static int load(struct profile **profile, const struct verification *verification,
		struct verify_opts *opts)
{
	return profile__load(profile,
			     source__of_memory(&verification->recording, verification->path),
			     &opts->profile);
}

static int save_page(struct verify_opts *opts, struct verify_report report,
		     const struct event_choice *chosen)
{
	struct page page __cleanup(page__deinit) = {
		.command = "verify",
		.flames = { .is_bpf_only = true, .has_lines = true, .is_by_period = true },
		.source_dir = opts->source_dir,
	};
	struct profile *old_profile = NULL;
	struct event_choice old;
	int err = 0;

	buf__puts(&page.title, base_name(report.new->path));
	if (report.old) {
		buf__printf(&page.title, " against %s", base_name(report.old->path));
		err = load(&old_profile, report.old, opts);
		err = err ?: event_choice__init(&old, old_profile, NULL);
		if (!err)
			page__add_recording(&page, &old, "old");
	}
	page__add_recording(&page, chosen, report.old ? "new" : NULL);

	report.style.format = FORMAT_JSON;
	verify_report__print(&report, &page.reports[PAGE_VERIFY]);
	err = err ?: page__save(&page, opts->output);
	profile__delete(old_profile);
	return err;
}

static int print(const struct verify_report *report)
{
	struct pager pager __autopager = pager__open();

	verify_report__print(report, &pager.out);
	return command__finish_output(&pager.out);
}

static int show(struct verify_opts *opts, struct profile *profile)
{
	struct annotator annotator __cleanup(annotator__deinit) = {};
	struct prog_table table __cleanup(prog_table__deinit) = {};
	struct verify_report report = opts->report;
	struct event_choice chosen;
	int err = event_choice__init(&chosen, profile, NULL);

	report.table = &table;
	report.annotator = &annotator;
	err = err ?: annotator__init(&annotator, &chosen, opts->source_dir);
	err = err ?: prog_table__init(&table, profile, &(struct progs_opts){});
	if (!err && opts->output)
		err = page__is_named(opts->output) ? save_page(opts, report, &chosen) :
						     save_graph(opts, &chosen);
	return err ?: print(&report);
}

static void explain_refusal(const struct verified_prog *prog)
{
	if (prog->file)
		pr_err("%s:%u: %s is refused at '%s': %s", plain_path(prog->file), prog->line,
		       prog->name, skip_indent(prog->text), prog->reason);
	else
		pr_err("%s is refused: %s%s", prog->name, prog->reason,
		       prog->type == BPF_PROG_TYPE_UNSPEC ? "; give its type with --type" : "");
}

/* Returns the exit status. */
static int judge(const struct verify_opts *opts)
{
	int status = EXIT_SUCCESS;
	bool has_common = false;

	array__for_each(prog, &opts->report.new->progs) {
		const struct verified_prog *old = verification__find(opts->report.old, prog->name);
		double growth = verified_prog__growth(old, prog);

		has_common |= !!old;
		if (prog->is_partial)
			pr_warn("the profile of %s is partial: the log had room for only %llu of its %llu instructions",
				prog->name, prog->insns - prog->insns_not_in_log, prog->insns);
		if (prog->reason)
			explain_refusal(prog);
		else if (100 * growth > opts->fail_above)
			pr_err("regression in %s: the verifier has %.1f%% more work, and --fail-above allows %g%%",
			       prog->name, 100 * growth, opts->fail_above);
		else
			continue;
		status = EXIT_FAILURE;
	}
	return status ?: check_comparison(has_common, opts->fail_above);
}

static int run(char **argv)
{
	struct verify_opts opts = {
		.report.style = { .view = VIEW_SOURCE,
				  .context = DEFAULT_CONTEXT,
				  .counted = "instructions verified" },
		.profile = { .details = BY_COMM, .is_quiet = true },
		.fail_above = NAN,
		.max_log = MAX_LOG,
	};
	int nr = command__parse(&verify_command, argv, &opts), result = min(nr, 0);
	struct verification results[MAX_OBJECTS] = {};
	struct profile *profile = NULL;

	profile_opts__bill(&opts.profile);
	result = result ?: check_opts(&opts, argv, nr) ?: verify_objects(&opts, argv, nr, results);
	if (!result && nr > 0) {
		opts.report.new = &results[nr - 1];
		opts.report.old = nr > 1 ? results : NULL;
		result = load(&profile, opts.report.new, &opts);
	}
	if (profile)
		result = show(&opts, profile) ?: judge(&opts);

	profile__delete(profile);
	for (int i = 0; i < MAX_OBJECTS; i++)
		verification__deinit(&results[i]);
	profile_opts__deinit(&opts.profile);
	word_list__deinit(&opts.object.progs);
	return result;
}

const struct command verify_command = {
	.name = "verify",
	.summary = "Show where the verifier's work on an object file goes, or why it refuses",
	.operands = "OBJECT [NEW-OBJECT]",
	.options = options,
	.run = run,
};
