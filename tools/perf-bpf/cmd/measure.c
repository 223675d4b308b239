// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/measure.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf-info.h"
#include "capture/privilege.h"
#include "cmd/reading.h"

/* No multiple of a tick rate, or the samples would march in step with timers. */
#define FREQUENCY 3989
#define LEAST_FREQUENCY 97
#define BUDGET 128000

#define PIPE_SIZE (1 * MiB)

#define OPTIONS_TYPE struct record_opts
const struct option_spec measure_options[] = {
	OPT_CUSTOM('a', "all-cpus", NULL, target, option__always,
		   "sample the whole machine (default)"),
	OPT_CUSTOM('e', "event", "EVENT", events, option__events,
		   "what to sample (default cycles, or else cpu-clock)"),
	OPT_VALUE('F', "freq", "HZ", sampling.frequency, "samples a second on each CPU"),
	OPT_FLAG(0, "run-stats", survey.run_stats,
		 "count and time every run (default; it slows all programs)"),
	OPT_END(),
};

int measure__prepare(struct record_opts *opts, u32 frequency, u32 budget)
{
	struct privilege privilege = privilege__probe();
	u32 share = budget / max(sysconf(_SC_NPROCESSORS_ONLN), 1) | 1;

	if (bpf__may_list_progs())
		return pr_fail(-EPERM, "cannot look at BPF programs: %s",
			       privilege__why_no_programs(&privilege));

	opts->target.all_cpus = true;
	if (!opts->sampling.frequency)
		opts->sampling.frequency = min(frequency, max(share, LEAST_FREQUENCY));
	return 0;
}

/* The command is forked, and so gets its output, as the recorder opens. */
static int open_recorder(struct recorder **recorder, struct record_opts *opts, bool spares_stdout)
{
	int copy __autoclose = spares_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
	int err;

	if (copy >= 0)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	err = recorder__open(recorder, opts);
	if (copy >= 0)
		dup2(copy, STDOUT_FILENO);
	return err;
}

struct source {
	struct recorder *recorder;
	struct record_result result;
	int *fd;
	int err;
};

static void *record_to_pipe(void *arg)
{
	struct source *source = arg;

	source->err = recorder__run(source->recorder, &source->result);
	close_fd(source->fd);
	return NULL;
}

/* A recorder that fails at once has said why, and the reader need not add that nothing came. */
static int load_from_pipe(struct profile **profile, int fd, struct profile_opts *opts)
{
	struct pollfd pipe = { fd, POLLIN };
	char path[32];

	TEMP_FAILURE_RETRY(poll(&pipe, 1, -1));
	if (!(pipe.revents & POLLIN))
		return -ENODATA;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return profile__load(profile, path, opts);
}

/* Through a pipe, memory follows the distinct stacks and not the length of the run. */
static int stream(struct profile **profile, struct source *source, int *read_end,
		  struct profile_opts *opts)
{
	pthread_t thread;
	int err = -pthread_create(&thread, NULL, record_to_pipe, source);

	if (err)
		return pr_fail(err, "cannot start a thread: %s; raise ulimit -u", strerror(-err));

	err = load_from_pipe(profile, *read_end, opts);
	recorder__stop(source->recorder);
	close_fd(read_end);
	pthread_join(thread, NULL);
	return source->err == -EPIPE ? err : source->err ?: err;
}

int measure(struct profile **profile, struct record_opts *opts, struct profile_opts *profile_opts,
	    bool spares_stdout)
{
	int ends[2] = { -1, -1 }, err = measure__prepare(opts, FREQUENCY, BUDGET);
	struct source source = { .fd = &ends[1] };

	profile_opts->is_quiet = true;
	err = err ?: open_recorder(&source.recorder, opts, spares_stdout);
	if (!err && opts->output) {
		err = recorder__run(source.recorder, &source.result);
		err = err ?: profile__load(profile, opts->output, profile_opts);
	} else if (!err) {
		err = pipe2(ends, O_CLOEXEC) ? last_error() : 0;
		fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE);
		opts->output_fd = ends[1];
		err = err ?: stream(profile, &source, &ends[0], profile_opts);
	}

	recorder__delete(source.recorder);
	close_fd(&ends[0]);
	close_fd(&ends[1]);
	return err ?: source.result.status;
}
