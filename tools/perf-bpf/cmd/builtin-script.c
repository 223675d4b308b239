// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "output/script/script.h"

struct script_args {
	struct profile_opts input;
	struct script_opts script;
	bool header;
};

static int option__fields(void *field, const char *arg)
{
	return script_fields__parse(field, arg);
}

static int option__dialect(void *field, const char *arg)
{
	enum script_dialect *dialect = field;

	*dialect = script_dialect__of(arg);
	return *dialect ? 0 : -EINVAL;
}

#define OPTIONS_TYPE struct script_args
static const struct option_spec options[] = {
	OPT_GROUP(input_options, input),
	OPT_GROUP(filter_options, input.filter),
	OPT_CUSTOM('F', "fields", "FIELDS", script.fields, option__fields,
		   "what to print, such as comm,ip,sym or +pid,-period"),
	OPT_FLAG('G', "hide-call-graph", script.hides_chains, "print one line for each sample"),
	OPT_VALUE(0, "max-stack", "N", script.max_depth,
		  "frames to keep of a chain (default: 127)"),
	OPT_CUSTOM(0, "like", "VERSION", script.dialect, option__dialect,
		   "print as this perf does, such as 6.12"),
	OPT_FLAG(0, "ns", script.in_nsec, "print times in nanoseconds"),
	OPT_FLAG(0, "header", header, "start with what the recording says of itself"),
	OPT_FLAG(0, "show-bpf-events", script.shows_bpf_events,
		 "also print loads and unloads of programs"),
	OPT_FLAG(0, "show-mmap-events", script.shows_mmap_events, "also print mappings"),
	OPT_FLAG(0, "show-task-events", script.shows_task_events,
		 "also print forks, exits and changes of name"),
	OPT_FLAG(0, "show-lost-events", script.shows_lost_events,
		 "also print where records were lost"),
	OPT_CUSTOM(0, "no-itrace", NULL, header, option__always,
		   "leave out any hardware trace (default)"),
	OPT_END(),
};

static int print(struct recording *recording, const struct script_args *args)
{
	struct pager pager __autopager = pager__open();
	int err;

	if (args->header)
		summary__print_header(&recording->session.reader, false, &pager.out);
	err = script__print(recording, &args->script, &pager.out);
	return command__finish_output(&pager.out) ?: err;
}

static int script_recording(struct script_args *args)
{
	const char *path = only_input(&args->input);
	struct recording recording;
	int err;

	if (!path)
		return -EINVAL;
	err = recording__open(&recording, source__of_path(path), &args->input.recording);
	err = err ?: filter__prepare(&args->input.filter, &recording.session.env);
	err = err ?: print(&recording, args);
	err = err ?: session__verdict(&recording.session);
	recording__close(&recording);
	return err;
}

static int run(char **argv)
{
	struct script_args args = {
		.script = { &args.input.filter, .max_depth = DEFAULT_MAX_STACK },
	};
	int err = command__parse(&script_command, argv, &args);

	err = err ?: script_recording(&args);
	profile_opts__deinit(&args.input);
	return err;
}

const struct command script_command = {
	.name = "script",
	.summary = "Print each sample of a recording, in time order",
	.options = options,
	.run = run,
};
