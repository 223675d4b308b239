// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "analysis/annotate/source-file.h"
#include "base/log.h"
#include "base/outfile.h"
#include "capture/record/off-cpu.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "output/export/export.h"

struct export_opts {
	struct profile_opts profile;
	struct export_job export;
	const struct export_format *format;
	const char *output;
	const char *event;
	bool has_weight;
};

static int option__to(void *field, const char *arg)
{
	const struct export_format **format = field;

	*format = export_format__named(arg);
	return *format ? 0 : -EINVAL;
}

static int option__weight(void *field, const char *arg)
{
	struct export_opts *opts = field;

	opts->has_weight = true;
	opts->export.flames.is_by_period = streq(arg, "period");
	return streq(arg, "period") || streq(arg, "samples") ? 0 : -EINVAL;
}

#define OPTIONS_TYPE struct export_opts
static const struct option_spec options[] = {
	OPT_GROUP(input_options, profile),
	OPT_VALUE('o', "output", "FILE", output, "where it goes (default: stdout)"),
	OPT_CUSTOM(0, "to", "FORMAT", format, option__to,
		   "folded, svg, html or pprof; by default, as the output's name ends"),
	OPT_FLAG(0, "bpf-only", export.flames.is_bpf_only,
		 "only stacks through a BPF program, starting there"),
	OPT_FLAG(0, "lines", export.flames.has_lines, "make BPF source lines frames"),
	OPT_CUSTOM(0, "weight", "WHAT", profile, option__weight, "samples (default), or period"),
	OPT_VALUE('e', "event", "NAME", event, "the event to export, if there are several"),
	OPT_VALUE(0, "title", "TEXT", export.title, "for svg and html"),
	OPT_VALUE(0, "source-dir", "DIR", export.source_dir,
		  "for html: look for source files here"),
	OPT_VALUE(0, "max-stack", "N", profile.max_depth, "keep only the innermost N frames"),
	OPT_GROUP(filter_options, profile.filter),
	OPT_END(),
};

static int settle_output(struct export_opts *opts)
{
	int err = 0;

	if (opts->output && streq(opts->output, "-"))
		opts->output = NULL;
	if (!opts->format && opts->output)
		opts->format = export_format__of_path(opts->output);
	else if (!opts->format)
		opts->format = export_format__named("folded");

	if (!opts->format)
		return pr_fail(-EINVAL,
			       "the name %s does not tell the format; add --to folded, svg, html or pprof",
			       opts->output);
	if (opts->format->is_binary && !opts->output && isatty(STDOUT_FILENO))
		return pr_fail(-EINVAL, "%s is not for a terminal; name a file with -o",
			       opts->format->name);

	for (size_t i = 0; !err && opts->output && i < max(opts->profile.inputs.words.nr, 1); i++)
		err = outfile__check(opts->output, profile_opts__input(&opts->profile, i));
	return err;
}

/* If memory runs out, this says yes, and the export itself then reports the failure. */
static bool input_has_stacks(const struct event_choice *input, bool is_bpf_only)
{
	struct charger charger __cleanup(charger__deinit);

	if (charger__init(&charger, input->profile))
		return true;
	array__for_each(stack, &input->profile->stacks) {
		if (event_choice__has(input, (*stack)->key.event) &&
		    (!is_bpf_only || stack__bill(*stack) || charger__innermost(&charger, *stack)))
			return true;
	}
	return charger.err;
}

static bool has_stacks(const struct export_job *export)
{
	array__for_each(input, &export->inputs) {
		if (input_has_stacks(input, export->flames.is_bpf_only))
			return true;
	}
	return false;
}

static int choose_events(struct export_opts *opts, const struct profiles *profiles)
{
	struct export_job *export = &opts->export;

	array__for_each(profile, &profiles->all) {
		struct event_choice input;
		int err = event_choice__init(&input, *profile, opts->event);

		err = err ?: array__push(&export->inputs, input);
		if (err)
			return err;
	}

	/* How many samples a sleep has is a matter of chance. */
	if (!opts->has_weight && export__has_one_event(export) &&
	    streq(export->inputs.items->event->name, OFF_CPU_EVENT))
		export->flames.is_by_period = true;

	if (!export__has_one_event(export) && export->flames.is_by_period)
		return pr_fail(-EINVAL,
			       "the recordings are of different events, whose periods do not add up; leave out --weight");
	if (!export__has_one_event(export))
		pr_warn("the recordings are of different events; their samples are added up as they are");
	if (!has_stacks(export) &&
	    !profile__env(export->inputs.items->profile)->facts.counted_nsec &&
	    !profiles__verdict(profiles))
		pr_warn("there are no samples to export; record under a load, or filter less");
	return 0;
}

static int write_output(const struct export_opts *opts)
{
	struct buf out __autobuf = opts->output ? (struct buf){} : buf__for_fd(STDOUT_FILENO);

	opts->format->print(&opts->export, &out);
	return opts->output ? outfile__save(opts->output, &out) : command__finish_output(&out);
}

static int run(char **argv)
{
	struct profiles profiles __cleanup(profiles__deinit) = {};
	struct export_opts opts = { .profile.details = BY_CHAIN | BY_COMM };
	int err = command__parse(&export_command, argv, &opts);

	opts.export.progs = &opts.profile.filter.progs;
	opts.profile.recording.symbols.kernel_only = opts.export.flames.is_bpf_only;
	err = err ?: settle_output(&opts);
	if (!err &&
	    (opts.export.flames.is_bpf_only || opts.format != export_format__named("folded")))
		profile_opts__bill(&opts.profile);
	err = err ?: source_dir__check(opts.export.source_dir);
	err = err ?: profiles__load(&profiles, &opts.profile);
	err = err ?: choose_events(&opts, &profiles);
	err = err ?: write_output(&opts);

	array__deinit(&opts.export.inputs);
	profile_opts__deinit(&opts.profile);
	return err ?: profiles__verdict(&profiles) ?: profiles__tell_of_unnamed(&profiles);
}

const struct command export_command = {
	.name = "export",
	.summary = "Make a flame graph, an HTML report, folded stacks or a pprof profile",
	.options = options,
	.run = run,
};
