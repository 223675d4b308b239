// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <sys/resource.h>

#include "base/log.h"
#include "capture/count/host-topology.h"
#include "capture/record/record-file.h"
#include "capture/system/clock.h"
#include "capture/system/waiter.h"
#include "cmd/stat/stat.h"
#include "data/stat-records.h"

/* The times of one run, from now_nsec(). */
struct run_clock {
	u64 start, last_reading, end;
	bool is_delayed; /* it starts anew when the delay is over */
};

struct stat_session {
	struct stat_opts *opts;
	struct waiter waiter;
	struct workload workload;
	struct control control;
	struct stat_printer printer;

	struct counters counters;
	struct counts totals; /* of all intervals, for --summary and 'stat record' */
	struct run_clock clock;

	struct record_file *file;
	struct perf_env env;

	bool is_interrupted;
	bool has_failed; /* the command has, in this run */
	int status;
};

static int start_recording(struct stat_session *session)
{
	struct stat_opts *opts = session->opts;
	struct stat_config config = { opts->print.aggregation, opts->interval_ms,
				      opts->print.scales };
	int err = perf_env__describe_host_with_caches(&session->env);

	/* Until it execs, the command has our name. */
	array__for_each(count, &session->counters.counts.all) {
		if (session->counters.target.is_workload)
			snprintf(count->comm, COMM_SIZE, "%s", base_name(opts->command[0]));
	}

	err = err ?: record_file__create(&session->file, opts->recording, false);
	if (err)
		return err;
	session->file->writer.env = &session->env;
	return writer__start_counts(&session->file->writer, &session->counters.counts, &config);
}

static int add_to_totals(struct counts *totals, const struct counts *counts)
{
	for (size_t i = 0; i < counts->all.nr; i++) {
		if (i < totals->all.nr)
			count__add(&totals->all.items[i], &counts->all.items[i]);
		else if (array__push(&totals->all, counts->all.items[i]))
			return -ENOMEM;
	}
	return 0;
}

static u64 nsec_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

/* What the children that have ended used, beyond @before. */
static struct run_times children_usage(struct run_times before)
{
	struct rusage usage = {};

	getrusage(RUSAGE_CHILDREN, &usage);
	return (struct run_times){ .user = nsec_of(usage.ru_utime) - before.user,
				   .system = nsec_of(usage.ru_stime) - before.system };
}

/* The kernel tells the user and system time only of a command that has ended. */
static void forget_usage(struct counts *counts)
{
	array__for_each(count, &counts->all) {
		if (attr__time_event(count->attr) > TIME_EVENT_DURATION)
			count__clear(count);
	}
}

static int take_reading(struct stat_session *session, struct run_times times)
{
	const struct counts *counts = &session->counters.counts;
	struct run_clock *clock = &session->clock;
	struct stat_opts *opts = session->opts;
	u64 now = now_nsec(), time = now - clock->start;
	int err = counters__read(&session->counters);

	times.elapsed = now - clock->last_reading;
	clock->last_reading = now;
	opts->print.view.time = time;
	if (!times.has_usage)
		forget_usage(&session->counters.counts);

	if (!err && (session->file || opts->has_summary))
		err = add_to_totals(&session->totals, counts);
	if (!err && session->file)
		err = writer__add_round(&session->file->writer, &session->totals, time,
					!opts->interval_ms);
	err = err ?: stat_printer__add(&session->printer, counts, &times);
	return err || !opts->interval_ms ? err : stat_printer__print(&session->printer);
}

static int add_summary(struct stat_session *session, struct run_times times)
{
	session->opts->print.view.is_summary = true;
	times.elapsed = session->clock.last_reading - session->clock.start;
	return stat_printer__add(&session->printer, &session->totals, &times);
}

static void start_clock(struct stat_session *session, bool is_delayed)
{
	u64 now = now_nsec(), duration = session->opts->duration_nsec;

	session->clock = (struct run_clock){ now, now, U64_MAX, is_delayed };
	if (duration && !is_delayed)
		session->clock.end = now + duration;
}

/* Intervals keep to multiples of their length, however long it takes to print them. */
static u64 next_deadline(const struct run_clock *clock, u64 interval)
{
	if (!interval || clock->is_delayed)
		return clock->end;
	return min(clock->start + round_up(clock->last_reading - clock->start + 1, interval),
		   clock->end);
}

static int obey(void *ctx, enum control_verb verb, const char *arg)
{
	struct stat_session *session = ctx;
	int err;

	switch (verb) {
	case CONTROL_ENABLE:
	case CONTROL_DISABLE:
		err = counters__switch(&session->counters, arg, verb == CONTROL_ENABLE);
		if (!err && verb == CONTROL_ENABLE && session->clock.is_delayed)
			start_clock(session, false);
		return err;
	case CONTROL_STOP:
		session->clock.end = 0;
		return 0;
	case CONTROL_EVLIST:
		array__for_each(spec, &session->opts->counters.events.all)
			pr_info("%s", spec->name);
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

/* Until the next reading is due. Returns an enum wait_result, or a negative errno. */
static int wait_for_reading(struct stat_session *session)
{
	const struct stat_opts *opts = session->opts;
	struct waiter waiter = session->waiter;

	waiter.control = session->control.fd;
	for (;;) {
		u64 deadline = next_deadline(&session->clock, opts->interval_ms * NSEC_PER_MSEC);
		enum wait_result result =
			waiter__wait(&waiter, opts->command ? &session->workload : NULL, deadline);
		int err;

		if (result != WAIT_CONTROL)
			return result;
		err = control__serve(&session->control, obey, session);
		if (err)
			return err;
	}
}

static int start_run(struct stat_session *session)
{
	const struct stat_opts *opts = session->opts;
	int err = counters__switch(&session->counters, NULL, !opts->control.is_delayed);

	start_clock(session, opts->control.is_delayed && opts->control.nr_times);

	/* What was counted while the other counters were being opened is of no interest. */
	err = err ?: counters__read(&session->counters);
	if (!err && opts->command)
		err = workload__start(&session->workload);
	if (!err && session->file)
		err = outfile__commit(&session->file->out);
	return err ?: control__start(&session->control);
}

static bool is_last_reading(const struct stat_session *session, enum wait_result result)
{
	const struct stat_opts *opts = session->opts;

	return result != WAIT_DEADLINE || session->clock.last_reading >= session->clock.end ||
	       (opts->interval_count && opts->print.view.nr_printed == opts->interval_count);
}

static int measure(struct stat_session *session)
{
	const struct stat_opts *opts = session->opts;
	struct run_times before = children_usage((struct run_times){}), usage;
	int err = start_run(session), result;
	bool has_ended;

	do {
		result = err ?: wait_for_reading(session);
		if (result < 0)
			return result;
		has_ended = opts->command && result == WAIT_ENDED;
		usage = children_usage(before);
		usage.has_usage = has_ended && session->counters.target.is_workload;
		err = take_reading(session, opts->interval_ms ? (struct run_times){} : usage);
	} while (!err && !is_last_reading(session, result));

	session->is_interrupted = result == WAIT_INTERRUPTED;
	session->has_failed = has_ended && session->workload.status;
	if (session->has_failed)
		session->status = session->workload.status;
	return err || !opts->has_summary ? err : add_summary(session, usage);
}

static int prepare_first_run(struct stat_session *session)
{
	struct stat_opts *opts = session->opts;

	/*
	 * Catch signals only now. Until here there was nothing to print, and Ctrl-C had to be able
	 * to end a wait for the attr map.
	 */
	int err = waiter__init(&session->waiter, &opts->counters.target);

	if (!err && aggr_mode__groups_cpus(opts->print.aggregation.mode))
		err = topology__of_host(&session->printer.topology);
	err = err ?: print_opts__check_counts(&opts->print, &session->counters.counts);
	err = err ?: control__open(&session->control, &opts->control);
	err = err ?: stat_printer__open(&session->printer);
	if (!err && opts->recording)
		err = start_recording(session);

	/*
	 * With a command, write the heading later: the command may fail to start, and then the old
	 * file must stay.
	 */
	return err || opts->command ? err : stat_printer__begin(&session->printer);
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

	if (opts->syncs)
		sync();
	if (opts->command)
		err = workload__prepare(&session->workload, opts->command,
					opts->recording && streq(opts->recording, "-"));
	if (!err && needs_counters)
		err = counters__open(&session->counters, &opts->counters, session->workload.pid);
	if (!err && is_first)
		err = prepare_first_run(session);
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

/* Runs the @line of --pre or --post. Returns false if it failed, or we were interrupted. */
static bool run_in_shell(struct stat_session *session, const char *option, const char *line)
{
	const char *argv[] = { "/bin/sh", "-c", line, NULL }, *recording = session->opts->recording;
	struct waiter own = NO_WAITER, *waiter = &session->waiter;
	struct workload shell = NO_WORKLOAD;
	int err = workload__prepare(&shell, (char **)argv, recording && streq(recording, "-"));

	if (!err && waiter->signals.fd < 0) {
		waiter = &own;
		err = waiter__init(waiter, &session->opts->counters.target);
	}
	err = err ?: workload__start(&shell);
	session->is_interrupted = !err && waiter__wait(waiter, &shell, U64_MAX) != WAIT_ENDED;
	waiter__deinit(&own);
	workload__deinit(&shell);

	if (!err && !session->is_interrupted && shell.status)
		pr_err("the command of %s ended with status %d; add '|| true' if that is no matter",
		       option, shell.status);
	session->status = err ?: shell.status ?: session->status;
	return !err && !shell.status && !session->is_interrupted;
}

/* As in perf, --post is left out after a command that failed. Returns whether to go on. */
static bool end_run(struct stat_session *session, bool is_last)
{
	const char *post = session->has_failed ? NULL : session->opts->post;

	if (session->is_interrupted || (is_last && !post) || !end_command(session))
		return false;
	return (!post || run_in_shell(session, "--post", post)) && !is_last;
}

static int run_all(struct stat_session *session)
{
	const struct stat_opts *opts = session->opts;
	int err = 0;

	for (u64 run = 1; !opts->pre || run_in_shell(session, "--pre", opts->pre); run++) {
		err = run_once(session, run == 1);
		if (!err && !opts->repeats)
			err = stat_printer__print(&session->printer);
		if (err || !end_run(session, run == opts->repeats))
			break;
	}

	if (!err && session->printer.stats.elapsed.nr)
		err = stat_printer__print(&session->printer);
	return err || !session->file ? err : record_file__finish(session->file);
}

int stat__run(struct stat_opts *opts)
{
	struct stat_session session = { opts, NO_WAITER, NO_WORKLOAD, NO_CONTROL,
					STAT_PRINTER(&opts->print) };
	int err = run_all(&session), close_err;

	array__deinit(&session.totals.all);
	counters__close(&session.counters);
	control__close(&session.control);
	record_file__delete(session.file);
	perf_env__deinit(&session.env);

	/* In this order, so that a signal can end the wait for a command that will not end. */
	waiter__deinit(&session.waiter);
	workload__deinit(&session.workload);

	close_err = stat_printer__close(&session.printer);
	if (err || close_err)
		return err ?: close_err;
	return session.is_interrupted ? session.workload.status : session.status;
}
