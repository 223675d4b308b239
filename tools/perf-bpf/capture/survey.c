// SPDX-License-Identifier: GPL-2.0-only
#include "capture/survey.h"

#include <pthread.h>
#include <signal.h>

#include "base/log.h"
#include "capture/run-stats.h"
#include "capture/scan.h"
#include "format/note.h"

#define READING_PERIOD NSEC_PER_SEC

/* The pause after a scan is the larger of a time, and a multiple of the CPU that it took. */
#define CALM_PAUSE NSEC_PER_SEC
#define CALM_FACTOR 400
#define EAGER_PAUSE (10 * NSEC_PER_MSEC)
#define EAGER_FACTOR 10

/* How many facts about new programs are remembered, so as not to repeat them. */
#define MAX_GREETINGS 4096

struct survey {
	struct survey_opts opts;
	pthread_t thread;
	bool has_thread;
	struct scan scan; /* the thread's own */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	bool is_stopping, must_restate;
	struct buf found;
	struct scan greeter; /* for new programs, which cannot wait for a scan to end */
	struct run_stats stats;
	u64 read_at;
	u64 first_load, loaded_at; /* the first since the last scan, and the last of all */
	u64 scanned_at, scan_cost; /* when the last scan began, and its CPU time */
};

static u64 clock_nsec(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static u64 now(void)
{
	return clock_nsec(CLOCK_MONOTONIC);
}

static void take_reading(struct survey *survey)
{
	u64 time = now();

	if (survey->stats.fd >= 0)
		run_stats__read(&survey->stats, time, &survey->found);
	fact__write_clocks(time - survey->read_at, 0, &survey->found);
	survey->read_at = time;
}

/* A program is attached soon after its load, or the longer we have waited, the later. */
static u64 next_scan(const struct survey *survey)
{
	u64 calm = max(CALM_PAUSE, survey->scan_cost * CALM_FACTOR);
	u64 eager = max(EAGER_PAUSE, survey->scan_cost * EAGER_FACTOR);

	if (!survey->scanned_at || survey->must_restate)
		return 0;
	if (survey->loaded_at > survey->scanned_at)
		return max(survey->scanned_at + eager, survey->first_load + EAGER_PAUSE);
	return survey->scanned_at + min(calm, max(eager, survey->scanned_at - survey->loaded_at));
}

static u64 next_reading(const struct survey *survey)
{
	return survey->opts.reads_on_request ? U64_MAX : survey->read_at + READING_PERIOD;
}

/* Drops the lock meanwhile. */
static void scan(struct survey *survey)
{
	u64 cpu_time = clock_nsec(CLOCK_THREAD_CPUTIME_ID);
	bool restates = survey->must_restate;
	struct buf found __autobuf = {};

	survey->scanned_at = now();
	pthread_mutex_unlock(&survey->lock);
	if (restates)
		scan__forget(&survey->scan);
	scan__run(&survey->scan, &found);
	pthread_mutex_lock(&survey->lock);

	survey->scan_cost = clock_nsec(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
	buf__add(&survey->found, found.data, found.len);
	if (found.err)
		buf__fail(&survey->found, found.err);
	if (restates) {
		survey->must_restate = false;
		pthread_cond_broadcast(&survey->changed);
	}
}

static void *keep_watch(void *arg)
{
	struct survey *survey = arg;

	pthread_mutex_lock(&survey->lock);
	scan(survey);
	while (!survey->is_stopping) {
		u64 due = min(next_scan(survey), next_reading(survey));
		struct timespec until = { due / NSEC_PER_SEC, due % NSEC_PER_SEC };

		if (now() >= next_reading(survey))
			take_reading(survey);
		else if (now() >= due)
			scan(survey);
		else
			pthread_cond_timedwait(&survey->changed, &survey->lock, &until);
	}

	/* A last look, unless the one before is as good as current. */
	if (survey->loaded_at > survey->scanned_at ||
	    now() - survey->scanned_at > max(EAGER_PAUSE, survey->scan_cost * EAGER_FACTOR))
		scan(survey);
	pthread_mutex_unlock(&survey->lock);
	return NULL;
}

static int start_thread(struct survey *survey)
{
	sigset_t all, before;
	int err;

	/* Signals are for the thread that waits for them. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&survey->thread, NULL, keep_watch, survey);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	survey->has_thread = !err;
	return err ? pr_fail(-err, "cannot start a thread: %s; raise ulimit -u", strerror(err)) : 0;
}

static int start_run_stats(struct survey *survey)
{
	int err = run_stats__start(&survey->stats, survey->read_at);

	if (!err || err == -ENOMEM)
		return err;
	return pr_fail(err, "cannot turn on run statistics: %s; %s, or give --no-run-stats",
		       strerror(-err), err == -EPERM ? "run as root" : "use Linux 5.8 or later");
}

int survey__start(struct survey **result, const struct survey_opts *opts)
{
	struct survey *survey = calloc(1, sizeof(*survey));
	pthread_condattr_t attr;
	int err;

	if (!survey)
		return -ENOMEM;
	survey->opts = *opts;
	survey->stats.fd = -1;
	survey->read_at = now();

	pthread_mutex_init(&survey->lock, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&survey->changed, &attr);
	pthread_condattr_destroy(&attr);

	err = (opts->run_stats ? start_run_stats(survey) : 0) ?: start_thread(survey);
	if (err)
		survey__delete(survey);
	else
		*result = survey;
	return err;
}

void survey__stop(struct survey *survey)
{
	if (!survey || !survey->has_thread)
		return;

	pthread_mutex_lock(&survey->lock);
	take_reading(survey);
	run_stats__stop(&survey->stats);
	survey->is_stopping = true;
	pthread_cond_broadcast(&survey->changed);
	pthread_mutex_unlock(&survey->lock);

	pthread_join(survey->thread, NULL);
	survey->has_thread = false;
}

void survey__delete(struct survey *survey)
{
	if (!survey)
		return;

	survey__stop(survey);
	run_stats__stop(&survey->stats);
	scan__deinit(&survey->scan);
	scan__deinit(&survey->greeter);
	buf__deinit(&survey->found);
	pthread_cond_destroy(&survey->changed);
	pthread_mutex_destroy(&survey->lock);
	free(survey);
}

void survey__loaded(struct survey *survey, u32 prog_id, u32 pid)
{
	int fd __autoclose = bpf_prog_get_fd_by_id(prog_id);

	pthread_mutex_lock(&survey->lock);
	if (survey->stats.fd >= 0 && run_stats__hold(&survey->stats, prog_id))
		buf__fail(&survey->found, -ENOMEM);

	if (survey->greeter.said.nr > MAX_GREETINGS)
		scan__forget(&survey->greeter);
	scan__new_prog(&survey->greeter, prog_id, fd, pid, &survey->found);

	/* Our own programs are attached nowhere that needs a look. */
	if (pid != (u32)getpid()) {
		if (survey->loaded_at <= survey->scanned_at)
			survey->first_load = now();
		survey->loaded_at = now();
		pthread_cond_broadcast(&survey->changed);
	}
	pthread_mutex_unlock(&survey->lock);
}

void survey__read(struct survey *survey)
{
	pthread_mutex_lock(&survey->lock);
	take_reading(survey);
	pthread_mutex_unlock(&survey->lock);
}

void survey__restate(struct survey *survey)
{
	pthread_mutex_lock(&survey->lock);
	survey->must_restate = true;
	pthread_cond_broadcast(&survey->changed);
	while (survey->must_restate)
		pthread_cond_wait(&survey->changed, &survey->lock);
	pthread_mutex_unlock(&survey->lock);
}

void survey__take_entries(struct survey *survey, struct buf *out)
{
	pthread_mutex_lock(&survey->lock);
	buf__add(out, survey->found.data, survey->found.len);
	if (survey->found.err)
		buf__fail(out, survey->found.err);
	survey->found.len = 0;
	pthread_mutex_unlock(&survey->lock);
}

void survey__take(struct survey *survey, struct buf *out)
{
	struct buf entries __autobuf = {};

	survey__take_entries(survey, &entries);
	if (entries.err)
		buf__fail(out, entries.err);
	else if (entries.len)
		note__write(NOTE_FACTS, entries.data, entries.len, out);
}
