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
	OPT_GROUP(compiler_options, record.scriptlets.compiler),
	OPT_FLAG(0, "maps", prints_maps, "print the scriptlets' maps at the end"),

	OPT_GROUP(target_options, record.engine.target),
	OPT_FLAG(0, "no-inherit", record.engine.sampling.no_inherit,
		 "leave out new threads and children"),
	OPT_VALUE(0, "filter-pids", "LIST", record.ignored_pids, "leave out these processes"),

	OPT_VALUE(0, "duration", "MS", trace.least_msec, "only calls that take longer than this"),
	OPT_FLAG(0, "failure", trace.only_failures, "only calls that fail"),
	OPT_VALUE(0, "max-events", "N", trace.max_events, "stop after this many"),
	OPT_FLAG('s', "summary", trace.only_summary, "only a table of calls for each thread"),
	OPT_FLAG('S', "with-summary", trace.with_summary, "the calls, and then that table"),
	OPT_FORMAT(trace.format),
	OPT_FLAG('T', "time", trace.in_full_time, "times since boot, not since the first event"),
	OPT_VALUE('o', "output", "FILE", output, "where to print (default stdout)"),

	OPT_CUSTOM('m', "mmap-pages", "N", record.engine.ring_size, option__ring_size,
		   "each CPU's buffer, in pages or such as 64M"),
	OPT_COUNT('v', "verbose", verbosity, "print what goes on, and the verifier's whole log"),
	OPT_END(),
};

static bool asks_for_syscalls(const struct trace_command_opts *opts)
{
	const struct trace_opts *trace = &opts->trace;

	return opts->has_included || opts->has_excluded || trace->only_summary ||
	       trace->with_summary || trace->only_failures || trace->least_msec > 0;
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
	if (opts->syscalls == NO && !record->engine.events.all.nr && !record->scriptlets.all.nr)
		return pr_fail(-EINVAL, "--no-syscalls leaves nothing to trace; add -e");
	if (opts->trace.format != FORMAT_TEXT && (!opts->trace.only_summary || opts->prints_maps))
		return pr_fail(-EINVAL,
			       "--format is for the summary alone; use it with -s, and without --maps");
	return scriptlet_specs__check(&record->scriptlets, opts->prints_maps);
}

int trace_command_opts__settle(struct trace_command_opts *opts)
{
	const struct record_opts *record = &opts->record;
	bool has_only_tracepoints = record->engine.events.all.nr && !record->scriptlets.all.nr;
	int err = check(opts);

	if (opts->syscalls == UNSAID)
		opts->syscalls = asks_for_syscalls(opts) || !has_only_tracepoints ? YES : NO;
	for (u32 nr = 0; nr < NR_SYSCALLS; nr++) {
		struct syscall *call = &opts->calls.all[nr];

		call->is_wanted = (call->is_wanted || !opts->has_included) &&
				  !opts->is_excluded[nr];
	}
	return err;
}
