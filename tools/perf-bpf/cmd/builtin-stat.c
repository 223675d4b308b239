// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/reading.h"
#include "cmd/common/recording.h"
#include "cmd/stat.h"

#define NO_FD U32_MAX

#define SOFTWARE_EVENTS "context-switches,cpu-migrations,page-faults"
#define HARDWARE_EVENTS "cycles,instructions,branches,branch-misses"

struct stat_args {
	struct stat_opts stat;
	const char *each_cgroup;
	u32 detail, verbosity;
	bool json_lines;
	bool has_format;
	enum output_format format;
};

static int option__positive(void *field, const char *arg)
{
	return !option__u32(field, arg) && *(u32 *)field ? 0 : -EINVAL;
}

static int option__timeout(void *field, const char *arg)
{
	u32 msec;

	if (option__positive(&msec, arg))
		return -EINVAL;
	*(u64 *)field = msec * NSEC_PER_MSEC;
	return 0;
}

static int option__separator(void *field, const char *arg)
{
	*(const char **)field = streq(arg, "\\t") ? "\t" : arg;
	return *arg ? 0 : -EINVAL;
}

static int option__stat_format(void *field, const char *arg)
{
	struct stat_args *args = field;

	args->has_format = true;
	return option__format(&args->format, arg);
}

#define OPTIONS_TYPE struct stat_args
static const struct option_spec options[] = {
	OPT_CUSTOM('e', "event", "EVENTS", stat.counters.events, option__events,
		   "what to count; :b after an event shares it"),
	OPT_CUSTOM(0, "filter", "EXPR", stat.counters.events, option__filter,
		   "for the tracepoints of the -e before it"),
	OPT_COUNT('d', "detailed", detail, "add cache events; twice, TLB events too"),

	OPT_GROUP(target_options, stat.counters.target),
	OPT_VALUE(0, "for-each-cgroup", "LIST", each_cgroup,
		  "every event in each of these cgroups"),
	OPT_FLAG('i', "no-inherit", stat.counters.no_inherit, "leave out new threads and children"),
	OPT_VALUE('b', "bpf-prog", "LIST", stat.counters.progs,
		  "only inside these programs: id, name, tag or pinned path"),
	OPT_VALUE(0, "prog", "LIST", stat.counters.progs, "the same as -b"),

	OPT_FLAG(0, "bpf-counters", stat.counters.shares_all,
		 "share the counters with other tools, through BPF"),
	OPT_VALUE(0, "bpf-attr-map", "PATH", stat.counters.sharing.attr_map,
		  "where they meet (default perf_attr_map in bpffs)"),
	OPT_CUSTOM(0, "bpf-lock-timeout", "MS", stat.counters.sharing.lock_timeout_ms,
		   option__positive, "how long to wait for that map (default 10000)"),

	OPT_VALUE('r', "repeat", "N", stat.repeats, "the mean and noise of N runs; 0 is for ever"),
	OPT_CUSTOM('I', "interval-print", "MS", stat.interval_ms, option__positive,
		   "print the counts of each interval"),
	OPT_CUSTOM(0, "interval-count", "N", stat.interval_count, option__positive,
		   "stop after N intervals"),
	OPT_CUSTOM(0, "duration", "TIME", stat.duration_nsec, option__duration,
		   "stop after this many seconds, or such as 500ms or 2h"),
	OPT_CUSTOM(0, "timeout", "MS", stat.duration_nsec, option__timeout,
		   "the same, as perf has it"),

	OPT_FLAG('A', "no-aggr", stat.counters.per_cpu, "a line for each CPU"),
	OPT_FLAG(0, "scale", stat.scales, "make up for multiplexing (default; or --no-scale)"),
	OPT_FLAG('B', "big-num", stat.view.groups_digits,
		 "group digits as the locale does (default; or --no-big-num)"),
	OPT_CUSTOM('x', "field-separator", "SEP", stat.view.separator, option__separator,
		   "perf's lines of fields"),
	OPT_FLAG('j', "json-output", json_lines, "perf's lines of JSON"),
	{ 0, "format", "FORMAT", "text, json or csv, on stdout", option__stat_format },
	OPT_VALUE('o', "output", "FILE", stat.output, "where to print (default stderr)"),
	OPT_FLAG(0, "append", stat.appends, "add to that file"),
	OPT_VALUE(0, "log-fd", "FD", stat.output_fd, "print to this descriptor"),
	OPT_COUNT('v', "verbose", verbosity, "print what goes on"),
	OPT_END(),
};

static bool has_tasks(const struct target_opts *target)
{
	return target->pids.ids.nr || target->tids.ids.nr;
}

static bool is_cpu_wide(const struct stat_opts *opts)
{
	const struct target_opts *target = &opts->counters.target;

	return !has_tasks(target) && (target->all_cpus || target->cpus.ids.nr || target->cgroups ||
				      opts->counters.progs.words.nr || !opts->command);
}

static bool shares_any(const struct counters_opts *opts)
{
	array__for_each(spec, &opts->events.all) {
		if (spec->uses_bpf)
			return true;
	}
	return opts->shares_all;
}

static const char *find_conflict(const struct stat_args *args)
{
	const struct stat_opts *opts = &args->stat;
	const struct counters_opts *counters = &opts->counters;
	const struct target_opts *target = &counters->target;

	if (!!opts->view.separator + args->json_lines + args->has_format > 1)
		return "-x, -j and --format do not go together; choose one";
	if (opts->output && opts->output_fd != NO_FD)
		return "-o and --log-fd do not go together; choose one";
	if (opts->output_fd != NO_FD && fcntl(opts->output_fd, F_GETFD) < 0)
		return "the descriptor after --log-fd is not open; open it in the shell";
	if (opts->interval_count && !opts->interval_ms)
		return "--interval-count needs intervals; add -I";
	if (opts->repeats != 1 && opts->interval_ms)
		return "-r and -I do not go together; choose one";
	if (opts->repeats != 1 && !opts->command && !opts->duration_nsec)
		return "-r needs runs that end; add a command or --duration";
	if (has_tasks(target) && target->cpus.ids.nr)
		return "-p and -t do not go with -C; leave one of them out";
	if (counters->progs.words.nr && (has_tasks(target) || target->cgroups))
		return "-b counts a program whoever runs it; leave out -p, -t and -G";
	if (counters->progs.words.nr && shares_any(counters))
		return "-b needs counters of its own; leave out --bpf-counters and :b";
	if (counters->per_cpu && !is_cpu_wide(opts))
		return "-A is for whole CPUs; add -a or -C, without -p and -t";
	return NULL;
}

static int add_events(struct stat_args *args)
{
	static const char *const details[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
		"iTLB-load-misses",
	};
	struct event_specs *events = &args->stat.counters.events;
	const char *usual = "task-clock," SOFTWARE_EVENTS "," HARDWARE_EVENTS;
	size_t nr_given = events->all.nr;
	int err;

	if (args->stat.counters.progs.words.nr)
		usual = "task-clock," HARDWARE_EVENTS;
	else if (is_cpu_wide(&args->stat))
		usual = "cpu-clock," SOFTWARE_EVENTS "," HARDWARE_EVENTS;

	err = nr_given ? 0 : event_specs__parse(events, usual);
	for (size_t i = 0; !err && i < min(args->detail, ARRAY_SIZE(details)); i++)
		err = event_specs__parse(events, details[i]);
	for (size_t i = nr_given; i < events->all.nr; i++)
		events->all.items[i].is_default = true;
	return err;
}

static void describe_ids(const char *kind, const struct id_list *list, struct buf *out)
{
	array__for_each(id, &list->ids)
		buf__printf(out, "%s%u", id == list->ids.items ? kind : ",", *id);
	buf__putc(out, '\'');
}

static void describe_words(const char *kind, char *const *words, size_t nr, const char *separator,
			   struct buf *out)
{
	for (size_t i = 0; i < nr; i++)
		buf__printf(out, "%s%s", i ? separator : kind, words[i]);
	buf__putc(out, '\'');
}

static void describe_target(const struct stat_opts *opts, size_t nr_operands, struct buf *out)
{
	const struct target_opts *target = &opts->counters.target;
	const struct word_list *progs = &opts->counters.progs;

	if (progs->words.nr)
		describe_words("'BPF program(s) ", progs->words.items, progs->words.nr, ",", out);
	else if (target->pids.ids.nr)
		describe_ids("process id '", &target->pids, out);
	else if (target->tids.ids.nr)
		describe_ids("thread id '", &target->tids, out);
	else if (target->cpus.ids.nr)
		describe_ids("'CPU(s) ", &target->cpus, out);
	else if (is_cpu_wide(opts))
		buf__puts(out, "'system wide'");
	else
		describe_words("'", opts->command, nr_operands, " ", out);
}

/* perf's formats go to stderr as in perf, so that stdout is the command's. */
static void choose_view(struct stat_args *args)
{
	struct stat_opts *opts = &args->stat;
	struct stat_view *view = &opts->view;

	if (view->separator)
		view->style = STAT_SEPARATED;
	else if (args->json_lines)
		view->style = STAT_JSON_LINES;
	else if (args->format != FORMAT_TEXT)
		view->style = args->format == FORMAT_JSON ? STAT_JSON : STAT_CSV;

	view->has_intervals = opts->interval_ms;
	view->has_cpus = opts->counters.per_cpu;
	view->has_cgroups = opts->counters.target.cgroups;
	view->has_noise = opts->repeats > 1;

	if (opts->output && streq(opts->output, "-"))
		opts->output = NULL;
	if (opts->output_fd == NO_FD)
		opts->output_fd = args->has_format ? STDOUT_FILENO : STDERR_FILENO;
}

static int run_with(struct stat_args *args, size_t nr_operands)
{
	struct counters_opts *counters = &args->stat.counters;
	struct buf target __autobuf = {};
	const char *conflict;
	int err;

	if (args->each_cgroup && counters->target.cgroups)
		return pr_fail(-EINVAL, "-G and --for-each-cgroup do not go together; choose one");
	counters->in_each_cgroup = args->each_cgroup;
	counters->target.cgroups = args->each_cgroup ?: counters->target.cgroups;

	conflict = find_conflict(args);
	if (conflict)
		return pr_fail(-EINVAL, "%s", conflict);
	err = add_events(args);
	if (err)
		return err;

	log__set_level(args->verbosity ? LOG_DEBUG : LOG_INFO);
	counters_opts__prepare(counters);
	choose_view(args);
	describe_target(&args->stat, nr_operands, &target);
	args->stat.view.target = buf__string(&target);
	return target.err ?: stat__run(&args->stat);
}

static int run(char **argv)
{
	struct stat_args args = {
		.stat = { .repeats = 1,
			  .scales = true,
			  .view.groups_digits = true,
			  .output_fd = NO_FD },
	};
	int result = command__parse(&stat_command, argv, &args);

	args.stat.command = result > 0 ? argv : NULL;
	if (result >= 0)
		result = run_with(&args, result);
	counters_opts__deinit(&args.stat.counters);
	return result;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count events, shared with other tools or inside BPF programs",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.run = run,
};
