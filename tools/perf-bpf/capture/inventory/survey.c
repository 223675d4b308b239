// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/survey.h"

#include <pthread.h>
#include <signal.h>

#include "base/log.h"
#include "capture/inventory/run-stats.h"
#include "capture/inventory/scan.h"
#include "capture/system/clock.h"
#include "format/note.h"

#define READING_PERIOD NSEC_PER_SEC

/* The pause after a full scan is the larger of a time, and a multiple of the CPU that it took. */
#define SCAN_PAUSE NSEC_PER_SEC
#define SCAN_FACTOR 400
#define LAST_SCAN_FACTOR 10

/* Glances follow a load for so long. They spend CPU time that is saved up at a share of a CPU. */
#define NEWCOMER_NSEC (8 * NSEC_PER_SEC)
#define MAX_NEWCOMERS 1024
#define GLANCE_PAUSE (10 * NSEC_PER_MSEC)
#define MAX_SAVINGS (100 * NSEC_PER_MSEC)
#define GLANCE_FACTOR 20
#define FRUGAL_GLANCE_FACTOR 400

/* How many facts about new programs are remembered, so as not to repeat them. */
#define MAX_GREETINGS 4096

struct survey {
	struct survey_opts opts;
	pthread_t thread;
	bool has_thread;
	struct lister *lister; /* for both scans */
	struct scan scan; /* the thread's own */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	bool has_scanned, is_stopping, must_restate;
	struct buf found;
	struct scan greeter; /* for new programs, which cannot wait for a scan to end */
	struct run_stats stats;
	u64 read_at;
	newcomer_list newcomers; /* the oldest first */
	u64 scanned_at, scan_cost; /* when the last full scan began, and its CPU time */
	u64 glanced_at;
	u64 paid_at; /* when the glances so far will have been saved up for */
};

static void take_reading(struct survey *survey)
{
	u64 time = now_nsec();

	if (survey->stats.fd >= 0)
		run_stats__read(&survey->stats, time, &survey->found);
	fact__write_clocks(time - survey->read_at, 0, &survey->found);
	survey->read_at = time;
}

static u64 next_scan(const struct survey *survey)
{
	if (survey->must_restate)
		return 0;
	return survey->scanned_at + max(SCAN_PAUSE, survey->scan_cost * SCAN_FACTOR);
}

static u64 glance_factor(const struct survey *survey)
{
	return survey->opts.is_frugal ? FRUGAL_GLANCE_FACTOR : GLANCE_FACTOR;
}

/* A program is attached soon after its load, or else the longer we have waited, the later. */
static u64 next_glance(const struct survey *survey)
{
	u64 allowed = survey->paid_at - min(survey->paid_at, MAX_SAVINGS * glance_factor(survey));
	u64 last = survey->glanced_at, wanted = U64_MAX;

	array__for_each(newcomer, &survey->newcomers) {
		u64 age = last - min(last, newcomer->loaded_at);

		wanted = min(wanted, max(last, newcomer->loaded_at) + max(age / 2, GLANCE_PAUSE));
	}
	return max(wanted, allowed);
}

static u64 next_reading(const struct survey *survey)
{
	return survey->opts.reads_on_request ? U64_MAX : survey->read_at + READING_PERIOD;
}

/* Drops the lock meanwhile. Returns the CPU time, or 0 if that is no guide to the next. */
static u64 look(struct survey *survey, const newcomer_list *newcomers)
{
	u64 cpu_time = clock_nsec(CLOCK_THREAD_CPUTIME_ID);
	size_t nr_tools = scan__nr_tools(&survey->scan);
	struct buf found __autobuf = {};

	pthread_mutex_unlock(&survey->lock);
	if (newcomers)
		scan__glance(&survey->scan, newcomers, &found);
	else
		scan__run(&survey->scan, &found);
	pthread_mutex_lock(&survey->lock);

	buf__add(&survey->found, found.data, found.len);
	if (found.err)
		buf__fail(&survey->found, found.err);
	if (scan__nr_tools(&survey->scan) != nr_tools)
		return 0;
	return clock_nsec(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
}

static void scan(struct survey *survey)
{
	bool restates = survey->must_restate;

	if (restates)
		scan__forget(&survey->scan);
	survey->scanned_at = now_nsec();
	survey->scan_cost = look(survey, NULL);

	survey->has_scanned = true;
	survey->must_restate &= !restates;
	pthread_cond_broadcast(&survey->changed);
}

static void glance(struct survey *survey)
{
	newcomer_list copy __autofree_array = {};
	u64 time = now_nsec(), cost;
	size_t kept = 0;

	array__for_each(newcomer, &survey->newcomers) {
		if (array__push(&copy, *newcomer))
			buf__fail(&survey->found, -ENOMEM);
		if (time - newcomer->loaded_at < NEWCOMER_NSEC)
			survey->newcomers.items[kept++] = *newcomer;
	}
	survey->newcomers.nr = kept;

	survey->glanced_at = time;
	cost = look(survey, &copy);
	survey->paid_at = max(survey->paid_at, time) + cost * glance_factor(survey);
}

static void *keep_watch(void *arg)
{
	struct survey *survey = arg;

	pthread_mutex_lock(&survey->lock);
	scan(survey);
	while (!survey->is_stopping) {
		u64 scan_at = next_scan(survey), read_at = next_reading(survey);
		u64 glance_at = next_glance(survey), due = min(min(scan_at, read_at), glance_at);
		struct timespec until = timespec_of(due);

		if (due > now_nsec())
			pthread_cond_timedwait(&survey->changed, &survey->lock, &until);
		else if (due == read_at)
			take_reading(survey);
		else if (due == scan_at)
			scan(survey);
		else
			glance(survey);
	}

	/* A last look, which should not take long beside the time since the one before. */
	if (now_nsec() - survey->scanned_at >
	    (survey->scan_cost ? survey->scan_cost * LAST_SCAN_FACTOR : SCAN_PAUSE / 4))
		scan(survey);
	else if (survey->newcomers.nr)
		glance(survey);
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
	if (err)
		pr_err("cannot start a thread: %s; raise 'ulimit -u'", strerror(err));
	return -err;
}

static int start_run_stats(struct survey *survey)
{
	int err = run_stats__start(&survey->stats, survey->read_at);

	if (!err || err == -ENOMEM || err == -EMFILE)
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
	survey->read_at = now_nsec();

	pthread_mutex_init(&survey->lock, NULL);
	pthread_condattr_init(&attr);
	pthread_condattr_setclock(&attr, CLOCK_MONOTONIC);
	pthread_cond_init(&survey->changed, &attr);
	pthread_condattr_destroy(&attr);

	survey->scan.lister = survey->greeter.lister = survey->lister = lister__new();
	err = survey->lister ? 0 : -ENOMEM;
	if (!err && opts->run_stats)
		err = start_run_stats(survey);
	err = err ?: start_thread(survey);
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
	lister__delete(survey->lister);
	array__deinit(&survey->newcomers);
	buf__deinit(&survey->found);
	pthread_cond_destroy(&survey->changed);
	pthread_mutex_destroy(&survey->lock);
	free(survey);
}

static void add_newcomer(struct survey *survey, u32 prog_id, u32 pid)
{
	newcomer_list *list = &survey->newcomers;
	bool is_awaited = list->nr && list->items[list->nr - 1].loaded_at > survey->glanced_at;

	if (list->nr == MAX_NEWCOMERS) {
		list->nr /= 2;
		memcpy(list->items, list->items + list->nr, list->nr * sizeof(*list->items));
	}
	if (array__push(list, (struct newcomer){ prog_id, pid, now_nsec() }))
		buf__fail(&survey->found, -ENOMEM);
	if (!is_awaited)
		pthread_cond_broadcast(&survey->changed);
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
	if (fd >= 0 && pid != (u32)getpid())
		add_newcomer(survey, prog_id, pid);
	pthread_mutex_unlock(&survey->lock);
}

void survey__read(struct survey *survey)
{
	pthread_mutex_lock(&survey->lock);
	take_reading(survey);
	while (!survey->has_scanned)
		pthread_cond_wait(&survey->changed, &survey->lock);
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
