// SPDX-License-Identifier: GPL-2.0-only
#include <sys/resource.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "base/outfile.h"
#include "capture/system/clock.h"
#include "capture/system/waiter.h"
#include "cmd/stat.h"

struct stat_session {
	struct stat_opts *opts;
	struct waiter waiter;
	struct workload workload;
	struct counters counters;
	struct count_stats stats;
	struct outfile file;
	time_t started;
	bool is_interrupted;
	int status;
};

static int cannot_write(const struct stat_opts *opts, int err)
{
	if (err == -ENOMEM || err == -EPIPE)
		return err;
	return pr_fail(err, "cannot write the counts to %s: %s; choose another place with -o",
		       opts->output ?: "their descriptor", strerror(-err));
}

static int open_output(struct stat_session *session)
{
	struct stat_opts *opts = session->opts;
	struct outfile_opts how = { .appends = opts->appends };
	int err = outfile__open(&session->file, opts->output, &how);

	opts->output_fd = session->file.fd;
	session->started = time(NULL);
	return err;
}

/* Gives up the file's old contents, unless that has been done, and writes its heading. */
static int begin_output(struct stat_session *session)
{
	const struct stat_opts *opts = session->opts;
	char line[64];
	size_t len;
	int err;

	if (!opts->output || session->file.is_committed)
		return 0;
	err = outfile__commit(&session->file);
	if (err || (opts->view.style != STAT_TEXT && opts->view.style != STAT_SEPARATED))
		return err;

	len = strftime(line, sizeof(line), "# started on %a %b %e %T %Y\n\n",
		       localtime(&session->started));
	err = file__write_all(session->file.fd, line, len);
	return err ? cannot_write(opts, err) : 0;
}

/* In one write, so that it does not mix with what the command prints. */
static int print_and_clear(struct stat_session *session)
{
	struct buf text __autobuf = {};
	int err = begin_output(session);

	if (err)
		return err;
	count_stats__derive_metrics(&session->stats);
	stat_view__print(&session->opts->view, &session->stats, &text);
	count_stats__deinit(&session->stats);

	err = text.err ?: file__write_all(session->opts->output_fd, text.data, text.len);
	return err ? cannot_write(session->opts, err) : 0;
}

static int take_reading(struct stat_session *session, const struct run_times *times)
{
	struct counters *counters = &session->counters;
	int err = counters__read(counters);

	if (err)
		return err;
	return count_stats__add_run(&session->stats, &counters->counts, times,
				    session->opts->scales);
}

static u64 nsec_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

static struct run_times children_usage(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_CHILDREN, &usage);
	return (struct run_times){ .user = nsec_of(usage.ru_utime),
				   .system = nsec_of(usage.ru_stime) };
}

/* Intervals keep to multiples of their length, however long it takes to print them. */
static u64 next_deadline(const struct stat_opts *opts, u64 start, u64 now, u64 end)
{
	u64 interval = opts->interval_ms * NSEC_PER_MSEC;
	u64 tick = interval ? start + round_up(now - start + 1, interval) : U64_MAX;

	return min(tick, end);
}

static int measure(struct stat_session *session)
{
	struct stat_opts *opts = session->opts;
	struct workload *workload = opts->command ? &session->workload : NULL;
	struct run_times before = children_usage();
	u64 start = now_nsec(), last = start;
	u64 end = opts->duration_nsec ? start + opts->duration_nsec : U64_MAX;

	/* What was counted while the other counters were being opened is of no interest. */
	int err = counters__read(&session->counters);

	if (!err && workload)
		err = workload__start(workload);
	for (bool is_over = false; !err && !is_over;) {
		enum wait_result result = waiter__wait(&session->waiter, workload,
						       next_deadline(opts, start, last, end));
		struct run_times times = children_usage();
		u64 now = now_nsec();

		times.elapsed = now - last;
		times.has_usage = session->counters.target.is_workload && result == WAIT_ENDED &&
				  !opts->interval_ms;
		times.user -= before.user;
		times.system -= before.system;
		last = now;

		err = take_reading(session, &times);
		opts->view.time = now - start;
		if (!err && opts->interval_ms)
			err = print_and_clear(session);

		session->is_interrupted = result == WAIT_INTERRUPTED;
		if (workload && result == WAIT_ENDED)
			session->status = workload->status ?: session->status;
		is_over = result != WAIT_DEADLINE || now >= end ||
			  (opts->interval_count && opts->view.nr_printed == opts->interval_count);
	}
	return err;
}

static int run_once(struct stat_session *session, bool is_first)
{
	struct stat_opts *opts = session->opts;
	bool needs_counters = is_first || session->counters.target.is_workload;
	int err = 0;

	/*
	 * Close the last run's counters before the fork. Otherwise the command would inherit the
	 * descriptors, and be charged for closing them.
	 */
	if (needs_counters)
		counters__close(&session->counters);
	workload__deinit(&session->workload);

	if (opts->command)
		err = workload__prepare(&session->workload, opts->command, false);
	if (!err && needs_counters)
		err = counters__open(&session->counters, &opts->counters, session->workload.pid);

	/*
	 * Catch signals only now. Until here there was nothing to print, and Ctrl-C had to be able
	 * to end a wait for the attr map.
	 */
	if (!err && is_first)
		err = waiter__init(&session->waiter, &opts->counters.target);
	if (!err && is_first && opts->output)
		err = open_output(session);

	/*
	 * With a command, write the heading later: the command may fail to start, and then the old
	 * file must stay.
	 */
	if (!err && !opts->command)
		err = begin_output(session);
	return err ?: measure(session);
}

/*
 * After --timeout the command may ignore our signal. The user's Ctrl-C must still end the wait for
 * it.
 */
static bool end_command(struct stat_session *session)
{
	struct workload *workload = &session->workload;

	workload__ask_to_end(workload);
	if (workload->pid)
		session->is_interrupted = waiter__wait(&session->waiter, workload, U64_MAX) !=
					  WAIT_ENDED;
	return !session->is_interrupted;
}

static int run_all(struct stat_session *session)
{
	const struct stat_opts *opts = session->opts;
	int err;

	for (u64 run = 1;; run++) {
		err = run_once(session, run == 1);
		if (!err && !opts->repeats)
			err = print_and_clear(session);
		if (err || session->is_interrupted || run == opts->repeats || !end_command(session))
			break;
	}
	return err || !session->stats.elapsed.nr ? err : print_and_clear(session);
}

int stat__run(struct stat_opts *opts)
{
	struct stat_session session = { opts, NO_WAITER, NO_WORKLOAD, .file = NO_OUTFILE };
	int err = run_all(&session), close_err;

	count_stats__deinit(&session.stats);
	counters__close(&session.counters);

	/* In this order, so that a signal can end the wait for a command that will not end. */
	waiter__deinit(&session.waiter);
	workload__deinit(&session.workload);

	close_err = outfile__close(&session.file);
	if (err || close_err)
		return err ?: close_err;
	return session.is_interrupted ? session.workload.status : session.status;
}
