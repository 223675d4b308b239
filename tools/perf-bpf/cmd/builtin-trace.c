// SPDX-License-Identifier: GPL-2.0-only
/* A recorder on one thread writes into a pipe, and another thread prints what comes out. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/syscall-probe.h"
#include "cmd/builtin.h"
#include "cmd/scriptlet-options.h"
#include "cmd/trace.h"

/* A line shows after two of these. */
#define FLUSH_MSEC 20
#define PIPE_SIZE (1 * MiB)

struct run {
	struct trace_command_opts *opts;
	struct recorder *recorder;
	struct syscall_probe probe;
	int pipe[2];
	struct buf out;

	struct record_result result;
	int recorder_err;
};

static void *record(void *arg)
{
	struct run *run = arg;

	run->recorder_err = recorder__run(run->recorder, &run->result);
	close_fd(&run->pipe[1]);
	return NULL;
}

static void stop(void *recorder)
{
	recorder__stop(recorder);
}

static int print(struct run *run)
{
	struct pollfd start = { run->pipe[0], POLLIN };
	struct reading_opts reading = { .jobs = 1 };
	struct trace_opts *opts = &run->opts->trace;
	struct recording recording;
	char path[32];
	int err;

	/* A recorder that fails before it writes has said why. */
	if (TEMP_FAILURE_RETRY(poll(&start, 1, -1)) > 0 && !(start.revents & POLLIN))
		return 0;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", run->pipe[0]);
	err = recording__open(&recording, path, &reading);
	if (err)
		return err;

	opts->calls = &run->opts->calls;
	opts->ignored_pids = &run->opts->record.ignored_pids;
	opts->enough = stop;
	opts->ctx = run->recorder;
	err = trace__print(&recording, opts, &run->out);
	recording__close(&recording);
	return err;
}

/* Only after the command has been forked, or it would keep the pipe open until its exec. */
static int open_pipe(struct run *run)
{
	if (pipe2(run->pipe, O_CLOEXEC))
		return pr_fail(last_error(), "cannot make a pipe: %m; raise 'ulimit -n'");
	fcntl(run->pipe[1], F_SETPIPE_SZ, PIPE_SIZE);
	run->opts->record.output_fd = run->pipe[1];
	return 0;
}

static int record_and_print(struct run *run)
{
	char unwanted[4096];
	pthread_t thread;
	int err = -pthread_create(&thread, NULL, record, run);

	if (err)
		return pr_fail(err, "cannot start a thread: %s; raise 'ulimit -u'", strerror(-err));
	err = print(run);

	recorder__stop(run->recorder);
	while (file__read_full(run->pipe[0], unwanted, sizeof(unwanted)) > 0)
		;
	pthread_join(thread, NULL);
	return run->recorder_err ?: err;
}

static int prepare_recorder(struct run *run, char **command)
{
	struct record_opts *opts = &run->opts->record;
	bool has_tracepoints = false;
	char self[16];

	array__for_each(event, &opts->events.all)
		has_tracepoints |= event->attr.type == PERF_TYPE_TRACEPOINT;
	opts->command = command;
	opts->flush_msec = FLUSH_MSEC;
	opts->sampling.call_graph.mode = CALL_GRAPH_NONE;
	opts->no_bpf_event = opts->no_kallsyms = true;
	opts->no_code = !has_tracepoints; /* some of which print a function's name */
	opts->needs_follower = run->opts->syscalls == YES;

	snprintf(self, sizeof(self), "%d", getpid());
	return id_list__parse(&opts->ignored_pids, self);
}

static int set_up(struct run *run, char **command)
{
	struct trace_command_opts *opts = run->opts;
	struct event_specs *events = &opts->record.events;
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

	err = recorder__open(&run->recorder, &opts->record);
	if (!err && opts->syscalls == YES)
		err = syscall_probe__start(&run->probe, &opts->calls, run->recorder, index);
	return err ?: scriptlets__attach(recorder__scriptlets(run->recorder));
}

static int cannot_write(const char *path)
{
	return pr_fail(last_error(), "cannot write %s: %m; name another file with -o", path);
}

/* Last of all, so that a scriptlet with a mistake in it does not cost the last trace. */
static int open_output(struct run *run, int *fd)
{
	const char *path = run->opts->output;

	if (path && !streq(path, "-")) {
		*fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
		if (*fd < 0)
			return cannot_write(path);
	}
	run->out = buf__for_fd(*fd < 0 ? STDOUT_FILENO : *fd);
	return 0;
}

static int sum_up(struct run *run)
{
	u64 nr_missed = syscall_probe__count_missed(&run->probe);
	int err = scriptlets__sum_up(recorder__scriptlets(run->recorder),
				     run->opts->prints_maps ? &run->out : NULL);

	err = err ?: command__finish_output(&run->out);
	if (!err && run->result.counts.lost)
		pr_warn("%llu events were lost, because they came faster than they could be printed; raise -m, or trace less",
			run->result.counts.lost);
	if (!err && nr_missed)
		pr_warn("the kernel hid %llu entries to system calls or exits, while it was preempting our programs",
			nr_missed);
	return err;
}

static int trace(struct trace_command_opts *opts, char **command)
{
	struct run run = { opts, .pipe = { -1, -1 } };
	int output = -1, err;

	log__set_level(opts->verbosity ? LOG_DEBUG : LOG_INFO);
	err = set_up(&run, command) ?: open_pipe(&run) ?: open_output(&run, &output);
	err = err ?: record_and_print(&run) ?: sum_up(&run);

	syscall_probe__close(&run.probe);
	recorder__delete(run.recorder);
	buf__deinit(&run.out);
	close_fd(&run.pipe[0]);
	close_fd(&run.pipe[1]);

	/* NFS reports a full disk only now. */
	if (output >= 0 && close(output) && !err)
		err = cannot_write(opts->output);
	return err ?: run.result.status;
}

static int run_command(char **argv)
{
	struct trace_command_opts *opts __autofree = calloc(1, sizeof(*opts));
	int result;

	if (!opts)
		return -ENOMEM;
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
	.run = run_command,
};
