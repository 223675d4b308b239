// SPDX-License-Identifier: GPL-2.0-only
/* A recorder on one thread writes into a pipe, and another thread prints what comes out. */
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/syscall/probe.h"
#include "cmd/builtin.h"
#include "cmd/common/relay.h"
#include "cmd/common/scriptlet-options.h"
#include "cmd/trace.h"

/* A line shows after two of these. */
#define FLUSH_MSEC 20

struct run {
	struct trace_command_opts *opts;
	struct relay relay;
	struct syscall_probe probe;
	struct outfile file;
	struct buf out;
};

static void stop(void *recorder)
{
	recorder__stop(recorder);
}

static int print(void *ctx, struct source source)
{
	struct run *run = ctx;
	struct reading_opts reading = { .jobs = 1 };
	struct trace_opts *opts = &run->opts->trace;
	struct recording recording;
	int err;

	opts->calls = &run->opts->calls;
	opts->ignored_pids = &run->opts->record.ignored_pids;
	opts->enough = stop;
	opts->ctx = run->relay.recorder;

	err = recording__open(&recording, source, &reading);
	err = err ?: trace__print(&recording, opts, &run->out);
	recording__close(&recording);
	return err;
}

static int prepare_recorder(struct run *run, char **command)
{
	struct record_opts *opts = &run->opts->record;
	bool names_code = false;
	char self[16];

	array__for_each(event, &opts->engine.events.all)
		names_code |= !attr__is_bpf_output(&event->attr); /* some tracepoints do too */
	opts->command = command;
	opts->flush_msec = FLUSH_MSEC;
	opts->engine.no_bpf_event = opts->no_kallsyms = true;
	opts->engine.no_code = !names_code &&
			       opts->engine.sampling.call_graph.mode == CALL_GRAPH_NONE;
	opts->needs_follower = run->opts->syscalls == YES;

	snprintf(self, sizeof(self), "%d", getpid());
	return id_list__parse(&opts->ignored_pids, self);
}

static int set_up(struct run *run, char **command)
{
	struct trace_command_opts *opts = run->opts;
	struct event_specs *events = &opts->record.engine.events;
	u32 index = events->all.nr;
	struct event_spec *ours;
	int err = prepare_recorder(run, command);

	if (err)
		return err;

	/* Without any event, the recorder would sample the clock. */
	ours = event_specs__add_output(events, SYSCALLS_EVENT);
	if (!ours)
		return -ENOMEM;
	ours->is_default = true;
	ours->call_graph = opts->record.engine.sampling.call_graph;

	err = recorder__open(&run->relay.recorder, &opts->record);
	if (!err && opts->syscalls == YES)
		err = syscall_probe__start(&run->probe, &opts->calls, run->relay.recorder, index);
	return err ?: scriptlets__attach(recorder__scriptlets(run->relay.recorder));
}

/* It is private, because a trace has the paths and the data of other users' system calls. */
static int open_output(struct run *run)
{
	const char *path = run->opts->output;
	int err;

	run->out = buf__for_fd(STDOUT_FILENO);
	if (!path || streq(path, "-"))
		return 0;

	err = outfile__open(&run->file, path, &(struct outfile_opts){ .is_private = true });
	run->out.fd = run->file.fd;
	run->opts->record.text_output = &run->file;
	return err;
}

static int sum_up(struct run *run)
{
	u64 nr_missed = syscall_probe__count_missed(&run->probe);
	int err = scriptlets__sum_up(recorder__scriptlets(run->relay.recorder),
				     run->opts->prints_maps ? &run->out : NULL);

	err = err ?: command__finish_output(&run->out);
	if (!err && run->relay.result.counts.lost)
		pr_warn("%llu events were lost, because they came faster than they could be printed; raise -m, or trace less",
			run->relay.result.counts.lost);
	if (!err && nr_missed)
		pr_warn("the kernel hid %llu entries to system calls or exits, while it was preempting our programs",
			nr_missed);
	return err;
}

static int trace(struct trace_command_opts *opts, char **command)
{
	struct run run = { opts, .relay.opts = &opts->record, .file = NO_OUTFILE };
	int err, close_err;

	log__set_level(opts->verbosity ? LOG_DEBUG : LOG_INFO);
	err = set_up(&run, command) ?: open_output(&run);
	err = err ?: relay__run(&run.relay, print, &run) ?: sum_up(&run);

	syscall_probe__close(&run.probe);
	recorder__delete(run.relay.recorder);
	buf__deinit(&run.out);

	close_err = outfile__close(&run.file);
	return err ?: close_err ?: run.relay.result.status;
}

static int run_command(char **argv)
{
	struct trace_command_opts *opts __autofree = calloc(1, sizeof(*opts));
	int result;

	if (!opts)
		return -ENOMEM;
	if (argv[1] && streq(argv[1], "record"))
		return pr_fail(-EINVAL,
			       "there is no 'trace record'; save the text with -o, or use record -e 'raw_syscalls:*'");
	syscalls__init(&opts->calls);

	result = command__parse(&trace_command, argv, opts);
	if (result >= 0)
		result = trace_command_opts__settle(opts) ?: trace(opts, argv);
	record_opts__deinit(&opts->record);
	return result;
}

const struct command trace_command = {
	.name = "trace",
	.summary = "Run a C scriptlet, and show its output among the system calls",
	.operands = "[--] [COMMAND...]",
	.runs_command = true,
	.options = trace_options,
	.refusals = trace_refusals,
	.run = run_command,
};
