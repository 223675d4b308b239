// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "output/common/pager.h"
#include "output/common/summary.h"
#include "output/script/dump.h"
#include "output/script/script.h"

struct script_args {
	struct profile_opts input;
	struct script_opts script;
	bool header, header_only, full_header;
	bool dumps;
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
	OPT_VALUE(0, "max-blocks", "N", script.max_blocks,
		  "the most runs of code that brstackinsn follows"),
	OPT_CUSTOM(0, "like", "VERSION", script.dialect, option__dialect,
		   "print as this perf does, such as 6.12"),
	OPT_FLAG(0, "ns", script.in_nsec, "print times in nanoseconds"),
	OPT_FLAG(0, "reltime", script.since_start, "print times since the first line"),
	OPT_FLAG(0, "deltatime", script.since_previous, "print times since the line before"),
	OPT_FLAG('L', "Latency", script.is_narrow, "print commands and CPUs in narrow columns"),
	OPT_FLAG(0, "full-source-path", script.shows_full_paths,
		 "print source files with their folders"),
	OPT_VALUE(0, "stop-bt", "SYMBOLS", script.last_frames, "end a chain at any of these"),
	OPT_VALUE(0, "switch-on", "EVENT", script.switch_on, "print only after a sample of this"),
	OPT_VALUE(0, "switch-off", "EVENT", script.switch_off, "stop printing at a sample of this"),
	OPT_FLAG(0, "show-on-off-events", script.shows_switching_samples,
		 "also print those two samples"),
	OPT_FLAG(0, "per-event-dump", script.splits_by_event,
		 "write each event to RECORDING.EVENT.dump"),
	OPT_FLAG(0, "header", header, "start with what the recording says of itself"),
	OPT_FLAG(0, "header-only", header_only, "print only that"),
	OPT_FLAG('I', "show-info", full_header, "with the topology and other long parts"),
	OPT_FLAG(0, "show-bpf-events", script.shows.bpf,
		 "also print loads and unloads of programs"),
	OPT_FLAG(0, "show-mmap-events", script.shows.mmaps, "also print mappings"),
	OPT_FLAG(0, "show-task-events", script.shows.tasks,
		 "also print forks, exits and changes of name"),
	OPT_FLAG(0, "show-lost-events", script.shows.lost, "also print where records were lost"),
	OPT_FLAG(0, "show-switch-events", script.shows.switches, "also print context switches"),
	OPT_FLAG(0, "show-namespace-events", script.shows.namespaces,
		 "also print each thread's namespaces"),
	OPT_FLAG(0, "show-cgroup-events", script.shows.cgroups, "also print the paths of cgroups"),
	OPT_FLAG(0, "show-text-poke-events", script.shows.text_pokes,
		 "also print changes to the kernel's code"),
	OPT_FLAG(0, "show-round-events", script.shows.rounds,
		 "also print the ends of rounds, and all in the file's order"),
	OPT_FLAG('D', "dump-raw-trace", dumps, "print each record's bytes and meaning instead"),
	OPT_FLAG(0, "dump-unsorted-raw-trace", dumps, "the same"),
	OPT_CUSTOM(0, "no-itrace", NULL, header, option__always,
		   "leave out any hardware trace (default)"),
	OPT_END(),
};

static const struct refusal refusals[] = {
	{ .group = reading_refusals },
	{ "-s --script -g --gen-script -l --list -a --all-cpus",
	  "it runs no Perl or Python; pipe its text to your program, or give the recording to perf" },
	{ "--dlfilter --dlarg --list-dlfilters",
	  "it loads no plug-ins; use the filters that --help lists, or give the recording to perf" },
	{ "--call-trace --call-ret-trace --insn-trace --graph-function --xed",
	  "hardware traces are not decoded; perf can do that" },
	{ "--addr-range", "-S takes names, not addresses; search the ip field instead" },
	{ "--guest-code --guestkallsyms --guestmodules --guestmount --guestvmlinux",
	  "a guest's code is not named from the host; record inside the guest" },
	{ "--show-kernel-path",
	  "the kernel's symbols come from the recording, and have no path; -v shows the files that are read" },
	{ "--debug-mode", "it tests perf's own sorting of records; report --stats counts them" },
	{},
};

/* A pipe's features come among its records. */
static int print_only_header(struct session *session, const struct script_args *args,
			     struct buf *out)
{
	int err = session->reader.input.is_pipe ? session__run(session, &(struct visitor){}) : 0;

	if (!err)
		summary__print_header(&session->reader, args->full_header, out);
	return err;
}

static int print(struct recording *recording, const struct script_args *args)
{
	struct pager pager __autopager = pager__open();
	struct session *session = &recording->session;
	int err;

	if (args->header && !args->header_only)
		summary__print_header(&session->reader, args->full_header, &pager.out);
	if (args->header_only)
		err = print_only_header(session, args, &pager.out);
	else if (args->dumps)
		err = dump__recording(session, &pager.out);
	else
		err = script__print(recording, &args->script, &pager.out);
	return command__finish_output(&pager.out) ?: err;
}

/* With --reltime, the seconds of --time count from the first sample too. */
static int prepare_filter(struct script_args *args, const struct perf_env *env)
{
	struct filter *filter = &args->input.filter;
	int err = filter__prepare(filter, env);

	if (err || !args->script.since_start || !filter->time || strchr(filter->time, '%'))
		return err;
	if (!env->first_sample_time)
		return pr_fail(-EINVAL,
			       "the recording does not say when it began; leave out --time or --reltime");

	array__for_each(span, &filter->spans) {
		span->from += min(env->first_sample_time, U64_MAX - span->from);
		span->until += min(env->first_sample_time, U64_MAX - span->until);
	}
	return 0;
}

static int script_recording(struct script_args *args)
{
	const char *path = only_input(&args->input);
	struct recording recording;
	int err;

	if (!path)
		return -EINVAL;
	if (args->script.since_start && args->script.since_previous)
		return pr_fail(-EINVAL,
			       "--reltime and --deltatime both replace the time; give one");
	if (args->script.splits_by_event && streq(path, "-"))
		return pr_fail(-EINVAL,
			       "--per-event-dump names its files after the recording; give -i FILE");

	err = recording__open(&recording, source__of_path(path), &args->input.recording);
	err = err ?: prepare_filter(args, &recording.session.env);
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
	word_list__deinit(&args.script.last_frames);
	profile_opts__deinit(&args.input);
	return err;
}

const struct command script_command = {
	.name = "script",
	.summary = "Print each sample of a recording, in time order",
	.options = options,
	.refusals = refusals,
	.run = run,
};
