// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cmd/builtin.h"
#include "cmd/common/recording.h"
#include "cmd/stat/stat.h"

#define SHORTEST_NAME 3

#define SOFTWARE_EVENTS "context-switches,cpu-migrations,page-faults"
#define HARDWARE_EVENTS "cycles,instructions,branches,branch-misses"

struct stat_args {
	struct stat_opts stat;
	const char *each_cgroup;
	u32 detail, verbosity;
	bool counts_nothing;
	bool records;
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

#define OPTIONS_TYPE struct stat_args
static const struct option_spec options[] = {
	OPT_CUSTOM('e', "event", "EVENTS", stat.counters.events, option__events,
		   "what to count; :b after an event shares it"),
	OPT_CUSTOM(0, "filter", "EXPR", stat.counters.events, option__filter,
		   "for the tracepoints of the -e before it"),
	OPT_COUNT('d', "detailed", detail, "add cache events; twice, TLBs; thrice, prefetches"),
	OPT_GROUP(level_options, stat.counters.levels),
	OPT_VALUE(0, "cputype", "KIND", stat.counters.cpu_type,
		  "only this kind of core, such as atom"),
	OPT_FLAG('n', "null", counts_nothing, "count no events, and only take the time"),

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
	OPT_FLAG(0, "table", stat.print.view.lists_runs, "with -r, list the time of each run"),
	OPT_VALUE(0, "pre", "COMMAND", stat.pre, "for the shell to run before each run"),
	OPT_VALUE(0, "post", "COMMAND", stat.post, "and after each that succeeds"),
	OPT_FLAG('S', "sync", stat.syncs, "write out cached files before each run"),
	OPT_GROUP(control_options, stat.control),
	OPT_CUSTOM('I', "interval-print", "MS", stat.interval_ms, option__positive,
		   "print the counts of each interval"),
	OPT_CUSTOM(0, "interval-count", "N", stat.interval_count, option__positive,
		   "stop after N intervals"),
	OPT_FLAG(0, "interval-clear", stat.print.view.clears_screen,
		 "clear the screen before each"),
	OPT_FLAG(0, "summary", stat.has_summary, "after the intervals, print their sum"),
	OPT_FLAG(0, "no-csv-summary", stat.print.view.no_summary_field,
		 "with -x, do not start its lines with 'summary'"),
	OPT_CUSTOM(0, "duration", "TIME", stat.duration_nsec, option__duration,
		   "stop after this many seconds, or such as 500ms or 2h"),
	OPT_CUSTOM(0, "timeout", "MS", stat.duration_nsec, option__timeout,
		   "the same, as perf has it"),

	OPT_FLAG(0, "scale", stat.print.scales,
		 "make up for multiplexing (default; or --no-scale)"),
	OPT_GROUP(print_options, stat.print),
	OPT_FLAG(0, "quiet", stat.print.is_quiet, "print nothing but errors"),
	OPT_COUNT('v', "verbose", verbosity, "print what goes on"),
	OPT_END(),
};

static const struct refusal refusals[] = {
	{ "-M --metrics --metric-no-group --metric-no-merge --metric-no-threshold --topdown "
	  "--td-level -T --transaction --record-tpebs",
	  "it needs perf's tables of each CPU model's metrics; use perf, or name the events with -e" },
	{ "--smi-cost", "it changes a setting of the whole machine; count -e msr/smi/ instead" },
	{ "--iostat", "it needs perf's map of Intel's PCIe ports; use perf" },
	{ "--hybrid-merge", "each kind of core has its own line, as their counts differ in worth" },
	{ "--percore-show-thread", "events have no 'percore' term here; use --per-core or -A" },
	{},
};

static bool is_cpu_wide(const struct stat_opts *opts)
{
	const struct target_opts *target = &opts->counters.target;

	return !target_opts__has_tasks(target) &&
	       (target->all_cpus || target->cpus.ids.nr || target->cgroups ||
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

static const char *find_target_conflict(const struct stat_opts *opts)
{
	const struct counters_opts *counters = &opts->counters;
	const struct target_opts *target = &counters->target;
	enum aggr_mode mode = opts->print.aggregation.mode;
	bool has_tasks = target_opts__has_tasks(target);

	if (has_tasks && target->cpus.ids.nr)
		return "-p and -t do not go with -C; leave one of them out";
	if (counters->progs.words.nr && (has_tasks || target->cgroups))
		return "-b counts a program whoever runs it; leave out -p, -t and -G";
	if (counters->progs.words.nr && shares_any(counters))
		return "-b needs counters of its own; leave out --bpf-counters and :b";
	if (mode == AGGR_CPU && !is_cpu_wide(opts))
		return "-A is for whole CPUs; add -a or -C, without -p and -t";
	if (aggr_mode__groups_cpus(mode) && !is_cpu_wide(opts))
		return "--per-core and its kin are for whole CPUs; add -a or -C, without -p and -t";
	if (mode == AGGR_THREAD &&
	    (target->cpus.ids.nr || target->cgroups || counters->progs.words.nr))
		return "--per-thread follows threads wherever they run; leave out -C, -G and -b";
	if (mode == AGGR_THREAD && !has_tasks && !is_cpu_wide(opts))
		return "--per-thread is for threads that are running already; add -p, -t or -a";
	return NULL;
}

static const char *find_time_conflict(const struct stat_opts *opts)
{
	const struct stat_view *view = &opts->print.view;

	if (opts->interval_count && !opts->interval_ms)
		return "--interval-count needs intervals; add -I";
	if ((opts->has_summary || view->clears_screen) && !opts->interval_ms)
		return "--summary and --interval-clear need intervals; add -I";
	if (view->clears_screen && (opts->print.output || !isatty(opts->print.output_fd)))
		return "--interval-clear is for a terminal; leave it out when the counts go elsewhere";
	if (opts->repeats != 1 && opts->interval_ms)
		return "-r and -I do not go together; choose one";
	if (opts->repeats != 1 && !opts->command && !opts->duration_nsec)
		return "-r needs runs that end; add a command or --duration";
	if (view->lists_runs && (opts->repeats < 2 || view->style != STAT_TEXT))
		return "--table lists the runs of -r as text; add -r, without -x, -j and --format";
	return NULL;
}

static const char *find_event_conflict(const struct stat_opts *opts)
{
	bool is_whole_command = !is_cpu_wide(opts) &&
				!target_opts__has_tasks(&opts->counters.target) &&
				!opts->interval_ms && !opts->control.is_delayed;

	array__for_each(spec, &opts->counters.events.all) {
		if (attr__time_event(&spec->attr) > TIME_EVENT_DURATION && !is_whole_command)
			return "user_time and system_time are those of a command's whole run; give one, without -a, -p, -I or -D";
	}
	return NULL;
}

static const char *find_conflict(const struct stat_args *args)
{
	const struct stat_opts *opts = &args->stat;
	const struct counters_opts *counters = &opts->counters;

	if (args->counts_nothing && (counters->events.all.nr || args->detail || args->records))
		return "-n counts nothing; leave it out with -e, -d and 'stat record'";
	if (args->records && opts->repeats != 1)
		return "a recording holds one run; leave out -r";
	if (args->records && (counters->in_each_cgroup || counters->progs.words.nr))
		return "perf's format has no room for -b or --for-each-cgroup; save --format json instead";
	return find_time_conflict(opts) ?: find_target_conflict(opts) ?: find_event_conflict(opts);
}

static int add_events(struct stat_args *args)
{
	static const char *const details[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};
	struct event_specs *events = &args->stat.counters.events;
	const char *usual = "task-clock," SOFTWARE_EVENTS "," HARDWARE_EVENTS;
	size_t nr_given = events->all.nr;
	int err;

	if (args->stat.counters.progs.words.nr)
		usual = "task-clock," HARDWARE_EVENTS;
	else if (is_cpu_wide(&args->stat))
		usual = "cpu-clock," SOFTWARE_EVENTS "," HARDWARE_EVENTS;

	err = nr_given || args->counts_nothing ? 0 : event_specs__parse(events, usual);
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

/* A recording has the count of each CPU or thread, so that its reader can add them up any way. */
static void choose_detail(struct stat_args *args)
{
	struct stat_opts *opts = &args->stat;
	struct target_opts *target = &opts->counters.target;
	enum aggr_mode mode = opts->print.aggregation.mode;
	struct stat_view *view = &opts->print.view;

	opts->counters.per_cpu = args->records || mode == AGGR_CPU || aggr_mode__groups_cpus(mode);
	opts->counters.per_thread = args->records || mode == AGGR_THREAD;
	if (mode == AGGR_THREAD && is_cpu_wide(opts)) {
		target->all_cpus = false;
		target->user = ANY_USER;
		view->hides_zeros = true;
	}

	view->has_intervals = opts->interval_ms;
	view->has_cgroups = target->cgroups;
	view->has_noise = opts->repeats > 1;
}

/* -o names the recording. As in perf, nothing is printed while that goes down a pipe. */
static int choose_recording(struct stat_opts *opts)
{
	struct stat out;

	if (opts->print.appends)
		return pr_fail(-EINVAL, "a recording cannot be added to; leave out --append");

	opts->recording = take_pointer(opts->print.output);
	if (!opts->recording && !opts->print.has_format && !fstat(STDOUT_FILENO, &out) &&
	    S_ISFIFO(out.st_mode))
		opts->recording = "-";
	if (!opts->recording)
		opts->recording = "perf.data";
	if (streq(opts->recording, "/dev/stdout"))
		opts->recording = "-";
	opts->print.is_quiet |= streq(opts->recording, "-");
	return 0;
}

static int run_with(struct stat_args *args, size_t nr_operands)
{
	struct counters_opts *counters = &args->stat.counters;
	struct print_opts *print = &args->stat.print;
	struct buf target __autobuf = {};
	const char *conflict;
	int err;

	log__set_level(print->is_quiet ? LOG_ERROR : args->verbosity ? LOG_DEBUG : LOG_INFO);
	if (args->each_cgroup && counters->target.cgroups)
		return pr_fail(-EINVAL, "-G and --for-each-cgroup do not go together; choose one");
	counters->in_each_cgroup = args->each_cgroup;
	counters->target.cgroups = args->each_cgroup ?: counters->target.cgroups;

	err = (args->records ? choose_recording(&args->stat) : 0) ?: print_opts__prepare(print);
	if (err)
		return err;
	conflict = find_conflict(args);
	if (conflict)
		return pr_fail(-EINVAL, "%s", conflict);
	err = add_events(args) ?: counters_opts__prepare(counters);
	if (err)
		return err;

	describe_target(&args->stat, nr_operands, &target);
	print->view.target = buf__string(&target);
	choose_detail(args);
	return target.err ?: stat__run(&args->stat);
}

static const struct command stat_record_command = {
	.name = "stat record",
	.summary =
		"Count events, and save the counts in the file that -o names (default perf.data)",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.refusals = refusals,
};

/* Whether @operand, which is among the words as they were @given, stands for @name. */
static bool names_member(char *const *given, const char *operand, const char *name)
{
	while (given[1] != operand)
		given++;
	return !streq(*given, "--") && strlen(operand) >= SHORTEST_NAME &&
	       starts_with(name, operand);
}

/* What came before the word "report" is parsed again, as its options. */
static int run_report(char **given, const char *word)
{
	size_t at = 0;

	while (given[at] != word)
		at++;
	memmove(given + 1, given, at * sizeof(*given));
	return stat_report_command.run(given + 1);
}

static int parse_and_run(struct stat_args *args, char **argv, char **given)
{
	int nr = command__parse(&stat_command, argv, args);

	if (nr > 0 && names_member(given, argv[0], "report"))
		return run_report(given, argv[0]);

	args->records = nr > 0 && names_member(given, argv[0], "record");
	if (args->records)
		nr = command__parse(&stat_record_command, argv, args);
	args->stat.command = nr > 0 ? argv : NULL;
	return nr < 0 ? nr : run_with(args, nr);
}

static int run(char **argv)
{
	struct stat_args args = { .stat = { .repeats = 1, .print = DEFAULT_PRINT_OPTS } };
	char **given __autofree = NULL;
	size_t nr = 1;
	int result;

	while (argv[nr])
		nr++;
	given = calloc(nr + 1, sizeof(*given));
	if (!given)
		return -ENOMEM;

	result = parse_and_run(&args, argv, memcpy(given, argv, nr * sizeof(*given)));
	counters_opts__deinit(&args.stat.counters);
	return result;
}

const struct command stat_command = {
	.name = "stat",
	.summary = "Count events, shared with other tools or inside BPF programs",
	.operands = "[record|report] [--] [COMMAND...]",
	.runs_command = true,
	.options = options,
	.refusals = refusals,
	.run = run,
};
