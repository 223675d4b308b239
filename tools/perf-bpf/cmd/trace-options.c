// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "base/log.h"
#include "cmd/common/reading.h"
#include "cmd/common/recording.h"
#include "cmd/common/scriptlet-options.h"
#include "cmd/trace.h"

static int add_calls(struct trace_command_opts *opts, const char *pattern)
{
	bool is_found = false;

	for (u32 nr = 0; nr < NR_SYSCALLS; nr++) {
		struct syscall *call = &opts->calls.all[nr];

		if (!call->name || fnmatch(pattern, call->name, 0))
			continue;
		is_found = true;
		*(opts->is_excluding ? &opts->is_excluded[nr] : &call->is_wanted) = true;
	}
	*(opts->is_excluding ? &opts->has_excluded : &opts->has_included) = true;

	if (is_found)
		return 0;
	return pr_fail(-EINVAL,
		       "no system call matches '%s'; -e takes those, SYSTEM:TRACEPOINT, FILE.c and FILE.o",
		       pattern);
}

/* As in perf, a '!' holds for the rest of its list. */
static int add_item(void *ctx, char *item)
{
	struct trace_command_opts *opts = ctx;

	opts->is_excluding |= item[0] == '!';
	if (item[0] != '!' && (strpbrk(item, ":/{") || streq(item, "bpf-output")))
		return event_specs__parse(&opts->record.engine.events, item);
	return add_calls(opts, item + (item[0] == '!'));
}

static int option__trace_events(void *field, const char *arg)
{
	struct trace_command_opts *opts = field;
	size_t before = opts->record.engine.events.all.nr;
	int err;

	opts->is_excluding = false;
	err = scriptlet_specs__parse(&opts->record.scriptlets, arg, add_item, opts);
	opts->record.engine.events.last_added = before;
	return err;
}

static int option__choice(void *field, const char *arg)
{
	*(enum choice *)field = arg ? YES : NO;
	return 0;
}

static int option__faults(void *field, const char *arg)
{
	struct trace_command_opts *opts = field;
	bool is_all = streq(arg, "all"), is_minor = streq(arg, "min");
	bool is_major = !*arg || streq(arg, "maj");

	opts->shows_major_faults |= is_all || is_major;
	opts->shows_minor_faults |= is_all || is_minor;
	return is_all || is_major || is_minor ? 0 : -EINVAL;
}

#define OPTIONS_TYPE struct trace_command_opts
const struct option_spec trace_options[] = {
	OPT_CUSTOM('e', "event", "LIST", record, option__trace_events,
		   "scriptlets (.c or .o), tracepoints, and system calls or globs; ! leaves out"),
	OPT_CUSTOM(0, "ev", "LIST", record, option__trace_events, "the same as -e"),
	OPT_CUSTOM(0, "expr", "LIST", record, option__trace_events, "the same as -e"),
	OPT_CUSTOM(0, "filter", "EXPR", record.engine.events, option__filter,
		   "for the tracepoints of the -e before it"),
	OPT_CUSTOM(0, "syscalls", NULL, syscalls, option__choice,
		   "trace system calls, even beside tracepoints; --no-syscalls for none"),
	OPT_OPTIONAL('F', "pf", "all|maj|min", record, option__faults,
		     "trace page faults (default: the major ones)"),
	OPT_CUSTOM('D', NULL, "MS|NAME", record, option__delay_or_define,
		   "--delay if it is a number, or else --define"),
	OPT_GROUP(compiler_options, record.scriptlets.compiler),
	OPT_FLAG(0, "maps", prints_maps, "print the scriptlets' maps at the end"),

	OPT_GROUP(target_options, record.engine.target),
	OPT_GROUP(user_options, record.engine.target),
	OPT_FLAG(0, "no-inherit", record.engine.sampling.no_inherit,
		 "leave out new threads and children"),
	OPT_VALUE(0, "filter-pids", "LIST", record.ignored_pids, "leave out these processes"),

	OPT_GROUP(control_options, record.control),
	OPT_VALUE(0, "switch-on", "EVENT", trace.switch_on, "trace only after this tracepoint"),
	OPT_VALUE(0, "switch-off", "EVENT", trace.switch_off, "and not after this one"),
	OPT_FLAG(0, "show-on-off-events", trace.shows_switches, "print those two as well"),

	OPT_CUSTOM(0, "call-graph", "MODE", record.engine.sampling.call_graph, option__call_graph,
		   "print each event's callers, by fp or dwarf[,SIZE]"),
	OPT_VALUE(0, "max-stack", "N", trace.max_stack,
		  "at most this many (by dwarf, unless said)"),
	OPT_VALUE(0, "min-stack", "N", trace.min_stack, "only events that have this many"),

	OPT_VALUE(0, "duration", "MS", trace.least_msec, "only calls that take longer than this"),
	OPT_FLAG(0, "failure", trace.only_failures, "only calls that fail"),
	OPT_VALUE(0, "max-events", "N", trace.max_events, "stop after this many"),
	OPT_FLAG('s', "summary", trace.only_summary, "only a table of calls for each thread"),
	OPT_FLAG('S', "with-summary", trace.with_summary, "the calls, and then that table"),
	OPT_FLAG(0, "errno-summary", trace.sums_errnos, "list the errors of each call there"),
	OPT_FORMAT(trace.format),
	OPT_FLAG('T', "time", trace.in_full_time, "times since boot, not since the first event"),
	OPT_CUSTOM(0, "comm", NULL, trace.hides_comm, option__negated,
		   "print each thread's name (default; or --no-comm)"),
	OPT_CUSTOM(0, "sort-events", NULL, trace, option__only_on,
		   "print in the order of time (always so)"),
	OPT_CUSTOM(0, "libtraceevent_print", NULL, trace, option__only_on,
		   "print tracepoints as the kernel does (always so)"),
	OPT_VALUE('o', "output", "FILE", output, "where to print (default stdout)"),

	OPT_CUSTOM('m', "mmap-pages", "N", record.engine.ring_size, option__ring_size,
		   "each CPU's buffer, in pages or such as 64M"),
	OPT_COUNT('v', "verbose", verbosity, "print what goes on, and the verifier's whole log"),
	OPT_END(),
};

const struct refusal trace_refusals[] = {
	{ "-i --input -f --force", "trace reads no recording; script prints one" },
	{ "--sched", "'perf bpf sched latency' has each thread's run time" },
	{ "--kernel-syscall-graph",
	  "every call leaves the kernel the same way; a tracepoint's chain has the kernel's part" },
	{ "--force-btf", "a call's structs are decoded by hand, and only three kinds of them" },
	{ "--proc-map-timeout", "a process's mappings are always read to the end" },
	{ "--print-sample --tool_stats", "it is for debugging perf; -v says what goes on here" },
	{},
};

static bool asks_for_syscalls(const struct trace_command_opts *opts)
{
	const struct trace_opts *trace = &opts->trace;

	return opts->has_included || opts->has_excluded || trace->only_summary ||
	       trace->with_summary || trace->only_failures || trace->least_msec > 0;
}

static int check_switch(const struct event_specs *events, const char *name)
{
	array__for_each(event, &events->all) {
		if (name && streq(event->name, name))
			return 0;
	}
	return name ? pr_fail(-EINVAL, "%s is not being traced; add it with -e", name) : 0;
}

static int add_faults(struct event_specs *events, const char *name, u64 config)
{
	struct event_spec *event = event_specs__add(events, name, PERF_TYPE_SOFTWARE, config);

	if (!event)
		return -ENOMEM;
	event->attr.sample_period = 1;
	event->attr.sample_type = PERF_SAMPLE_ADDR;
	return 0;
}

static int check(const struct trace_command_opts *opts)
{
	const struct record_opts *record = &opts->record;

	array__for_each(event, &record->engine.events.all) {
		if (event->attr.type != PERF_TYPE_TRACEPOINT && !attr__is_bpf_output(&event->attr))
			return pr_fail(-EINVAL,
				       "%s is no tracepoint; sample it with 'perf bpf record'",
				       event->name);
	}
	if (opts->syscalls == NO && asks_for_syscalls(opts))
		return pr_fail(-EINVAL,
			       "other options ask for system calls; leave out them or --no-syscalls");
	if (opts->syscalls == NO && !record->engine.events.all.nr && !record->scriptlets.all.nr &&
	    !opts->shows_major_faults && !opts->shows_minor_faults)
		return pr_fail(-EINVAL, "--no-syscalls leaves nothing to trace; add -e");
	if (opts->trace.format != FORMAT_TEXT && (!opts->trace.only_summary || opts->prints_maps))
		return pr_fail(-EINVAL,
			       "--format is for the summary alone; use it with -s, and without --maps");
	if (opts->trace.format != FORMAT_TEXT && opts->trace.sums_errnos)
		return pr_fail(-EINVAL, "--errno-summary is only for text; leave out --format");
	return check_switch(&record->engine.events, opts->trace.switch_on)	    ?:
		       check_switch(&record->engine.events, opts->trace.switch_off) ?:
		       scriptlet_specs__check(&record->scriptlets, opts->prints_maps);
}

int trace_command_opts__settle(struct trace_command_opts *opts)
{
	struct call_graph *graph = &opts->record.engine.sampling.call_graph;
	struct event_specs *events = &opts->record.engine.events;
	struct trace_opts *trace = &opts->trace;
	bool has_only_tracepoints;
	int err;

	trace->only_summary |= trace->sums_errnos && !trace->with_summary;
	if (!graph->mode)
		graph->mode = trace->min_stack || trace->max_stack ? CALL_GRAPH_DWARF :
								     CALL_GRAPH_NONE;

	err = check(opts);
	if (!err && opts->shows_major_faults)
		err = add_faults(events, "major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ);
	if (!err && opts->shows_minor_faults)
		err = add_faults(events, "minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN);

	has_only_tracepoints = events->all.nr && !opts->record.scriptlets.all.nr;
	if (opts->syscalls == UNSAID)
		opts->syscalls = asks_for_syscalls(opts) || !has_only_tracepoints ? YES : NO;
	for (u32 nr = 0; nr < NR_SYSCALLS; nr++) {
		struct syscall *call = &opts->calls.all[nr];

		call->is_wanted = (call->is_wanted || !opts->has_included) &&
				  !opts->is_excluded[nr];
	}
	return err;
}
