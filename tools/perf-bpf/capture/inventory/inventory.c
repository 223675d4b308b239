// SPDX-License-Identifier: GPL-2.0-only
#include "capture/inventory/inventory.h"

#include <pthread.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/inventory/map-gauge.h"
#include "capture/inventory/run-stats.h"
#include "capture/inventory/scan.h"
#include "capture/system/clock.h"
#include "capture/system/thread.h"

#define READING_PERIOD NSEC_PER_SEC

/*
 * Part-time run statistics are on for one window in each period, and for 1/WINDOW_FACTOR of it.
 * Switching them patches the kernel's code on all CPUs, so the period grows with the time that we
 * have been running. A window starts at a random time, so that it keeps in step with no workload.
 */
#define WINDOW_FACTOR 20
#define MIN_WINDOW_PERIOD (50 * NSEC_PER_MSEC)
#define MAX_WINDOW_PERIOD (500 * NSEC_PER_MSEC)
#define PERIOD_GROWTH_FACTOR 20

/* What is always on has a tenth as much run statistics, and does its other work a fifth as often. */
#define ALWAYS_ON_WINDOW_FACTOR 200
#define ALWAYS_ON_WINDOW_PERIOD (2 * NSEC_PER_SEC)
#define ALWAYS_ON_SLOWDOWN 5

/*
 * Full scans are at least SCAN_PAUSE apart, and further if that keeps them under 1/SCAN_FACTOR of a
 * CPU.
 */
#define SCAN_PAUSE NSEC_PER_SEC
#define SCAN_FACTOR 400
#define LAST_SCAN_FACTOR 10

/*
 * The kernel announces loads but not attachments, and most programs are attached soon after they
 * are loaded. So for this long after a load, we rescan the hooks that the program's type can use.
 * Those partial scans get 1/PARTIAL_SCAN_FACTOR of a CPU on average, and bursts of up to
 * MAX_SAVINGS.
 */
#define RESCAN_AFTER_LOAD_NSEC (8 * NSEC_PER_SEC)
#define MAX_RECENT_LOADS 1024
#define PARTIAL_SCAN_PAUSE (10 * NSEC_PER_MSEC)
#define MAX_SAVINGS (100 * NSEC_PER_MSEC)
#define PARTIAL_SCAN_FACTOR 20
#define FRUGAL_PARTIAL_SCAN_FACTOR 400

/*
 * The maps are read often at first, so that a short measurement can tell a trend from a wobble. After the
 * first few, they get no more than 1/MAP_READING_FACTOR of a CPU, unless maps are what the user is after.
 */
#define MIN_MAP_PERIOD (200 * NSEC_PER_MSEC)
#define MAX_MAP_PERIOD NSEC_PER_SEC
#define MAP_PERIOD_GROWTH_FACTOR 5
#define MAP_READING_FACTOR 400
#define EARLY_READING_FACTOR 10
#define NR_EARLY_READINGS 6

/* How many facts about new programs are remembered, so as not to repeat them. */
#define MAX_LOAD_FACTS 4096
#define MAX_HELD_PROGS 64

struct inventory {
	struct inventory_opts opts;
	pthread_t thread;
	bool has_thread;
	struct lister *lister; /* for both scans */
	struct scan scan; /* the thread's own, as is @gauge */
	struct map_gauge gauge;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	bool has_scanned, is_stopping, must_restate, is_paused;
	struct buf found;
	struct scan load_scan; /* for new programs, which cannot wait for a scan to end */
	int held[MAX_HELD_PROGS]; /* see describe_maps() */
	size_t nr_held;
	struct run_stats stats;
	u64 started_at, read_at;
	u64 cpu_at_start;
	struct overhead overhead; /* up to @read_at */
	u64 period_end, window_at, window_nsec; /* of the next window of run statistics */
	unsigned short seed[3];
	recent_load_list recent_loads; /* the oldest first */
	u64 scanned_at, scan_cost; /* when the last full scan began, and its CPU time */
	u64 maps_read_at, map_reading_cost; /* likewise, of the last reading of the maps */
	u64 nr_map_readings;
	u64 partial_scan_at;
	u64 paid_at; /* when the partial scans so far will have been saved up for */
};

static u64 slowdown(const struct inventory *inventory)
{
	return inventory->opts.is_always_on ? ALWAYS_ON_SLOWDOWN : 1;
}

static void account_for_overhead(struct inventory *inventory)
{
	struct overhead *sum = &inventory->overhead;
	struct overhead more = {
		clock_nsec(CLOCK_PROCESS_CPUTIME_ID) - inventory->cpu_at_start - sum->recorder_nsec,
		inventory->stats.spent_nsec - sum->stats_nsec,
		inventory->opts.nsec_per_sample,
	};

	fact__write_overhead(&more, &inventory->found);
	overhead__add(sum, &more);
}

static void take_reading(struct inventory *inventory)
{
	struct buf unwanted __autobuf = {};
	struct buf *out = inventory->is_paused ? &unwanted : &inventory->found;
	u64 time = now_nsec();

	if (inventory->opts.run_stats == RUN_STATS_FULL_TIME)
		run_stats__read(&inventory->stats, out);
	fact__write_clocks(time - inventory->read_at, 0, out);
	account_for_overhead(inventory);
	inventory->read_at = time;
}

static void plan_window(struct inventory *inventory)
{
	u64 start = max(inventory->period_end, now_nsec());
	u64 period = max((start - min(start, inventory->started_at)) / PERIOD_GROWTH_FACTOR,
			 MIN_WINDOW_PERIOD);

	period = min(period, min(inventory->opts.max_window_period ?: U64_MAX, MAX_WINDOW_PERIOD));
	inventory->window_nsec = period / WINDOW_FACTOR;
	if (inventory->opts.is_always_on) {
		period = ALWAYS_ON_WINDOW_PERIOD;
		inventory->window_nsec = period / ALWAYS_ON_WINDOW_FACTOR;
	}
	inventory->period_end = start + period;
	inventory->window_at = start + nrand48(inventory->seed) % (period - inventory->window_nsec);
}

/* Drops the lock while it waits. No scan runs meanwhile, since that could keep the window open. */
static void count_for_a_window(struct inventory *inventory)
{
	struct timespec until;

	run_stats__turn_on(&inventory->stats, false, &inventory->found);
	until = timespec_of(now_nsec() + inventory->window_nsec);
	while (!inventory->is_stopping &&
	       !pthread_cond_timedwait(&inventory->changed, &inventory->lock, &until))
		;
	run_stats__turn_off(&inventory->stats, &inventory->found);
	plan_window(inventory);
}

static u64 next_scan(const struct inventory *inventory)
{
	if (inventory->must_restate)
		return 0;
	return inventory->scanned_at +
	       max(SCAN_PAUSE, inventory->scan_cost * SCAN_FACTOR) * slowdown(inventory);
}

static u64 partial_scan_factor(const struct inventory *inventory)
{
	return inventory->opts.is_frugal ? FRUGAL_PARTIAL_SCAN_FACTOR : PARTIAL_SCAN_FACTOR;
}

/*
 * Backs off: the longer ago a program was loaded, the longer we wait before looking for its hook
 * again.
 */
static u64 next_partial_scan(const struct inventory *inventory)
{
	u64 allowed = inventory->paid_at -
		      min(inventory->paid_at, MAX_SAVINGS * partial_scan_factor(inventory));
	u64 last = inventory->partial_scan_at, wanted = U64_MAX;

	array__for_each(recent_load, &inventory->recent_loads) {
		u64 age = last - min(last, recent_load->loaded_at);

		wanted = min(wanted,
			     max(last, recent_load->loaded_at) + max(age / 2, PARTIAL_SCAN_PAUSE));
	}
	return max(wanted, allowed);
}

static u64 next_reading(const struct inventory *inventory)
{
	return inventory->opts.reads_on_request ? U64_MAX : inventory->read_at + READING_PERIOD;
}

static u64 next_map_reading(const struct inventory *inventory)
{
	bool is_early = inventory->opts.studies_maps ||
			inventory->nr_map_readings < NR_EARLY_READINGS;
	u64 factor = is_early ? EARLY_READING_FACTOR : MAP_READING_FACTOR * slowdown(inventory);
	u64 last = inventory->maps_read_at, age = last - min(last, inventory->started_at);
	u64 period = min(max(age / MAP_PERIOD_GROWTH_FACTOR, MIN_MAP_PERIOD), MAX_MAP_PERIOD);

	return last + max(period, inventory->map_reading_cost * factor);
}

static void add_found(struct inventory *inventory, const struct buf *found)
{
	buf__add(&inventory->found, found->data, found->len);
	if (found->err)
		buf__fail(&inventory->found, found->err);
}

/* Drops the lock meanwhile. */
static void read_maps(struct inventory *inventory)
{
	bool is_usual = lister__has_started(inventory->lister);
	u64 cpu_time = clock_nsec(CLOCK_THREAD_CPUTIME_ID);
	struct buf found __autobuf = {};

	inventory->maps_read_at = now_nsec();
	inventory->nr_map_readings++;
	pthread_mutex_unlock(&inventory->lock);
	map_gauge__read(&inventory->gauge, inventory->scan.last_map, &found);
	pthread_mutex_lock(&inventory->lock);

	add_found(inventory, &found);
	inventory->map_reading_cost = is_usual ? clock_nsec(CLOCK_THREAD_CPUTIME_ID) - cpu_time : 0;
}

static void release_held(struct inventory *inventory)
{
	while (inventory->nr_held) {
		int prog_fd __autoclose = inventory->held[--inventory->nr_held];

		if (lister__has_started(inventory->lister))
			scan__maps_of(&inventory->load_scan, prog_fd, &inventory->found);
	}
}

/*
 * Runs a scan without the lock. Returns its CPU time, or 0 if it included one-off work, such as
 * loading BTF.
 */
static u64 look(struct inventory *inventory, const recent_load_list *recent_loads)
{
	u64 cpu_time = clock_nsec(CLOCK_THREAD_CPUTIME_ID);
	size_t nr_tools = scan__nr_tools(&inventory->scan);
	struct buf found __autobuf = {};

	pthread_mutex_unlock(&inventory->lock);
	if (recent_loads)
		scan__run_partial(&inventory->scan, recent_loads, &found);
	else
		scan__run(&inventory->scan, &found);
	pthread_mutex_lock(&inventory->lock);

	add_found(inventory, &found);
	release_held(inventory);
	if (scan__nr_tools(&inventory->scan) != nr_tools)
		return 0;
	return clock_nsec(CLOCK_THREAD_CPUTIME_ID) - cpu_time;
}

static void scan(struct inventory *inventory)
{
	bool restates = inventory->must_restate;

	if (restates)
		scan__forget(&inventory->scan);
	inventory->scanned_at = now_nsec();
	inventory->scan_cost = look(inventory, NULL);
	if (restates)
		map_gauge__forget(&inventory->gauge);
	if (restates || !inventory->has_scanned)
		read_maps(inventory);

	inventory->has_scanned = true;
	inventory->must_restate &= !restates;
	pthread_cond_broadcast(&inventory->changed);
}

static void partial_scan(struct inventory *inventory)
{
	recent_load_list copied __autofree_array = {};
	u64 time = now_nsec(), cost;
	size_t kept = 0;

	array__for_each(recent_load, &inventory->recent_loads) {
		if (array__push(&copied, *recent_load))
			buf__fail(&inventory->found, -ENOMEM);
		if (time - recent_load->loaded_at < RESCAN_AFTER_LOAD_NSEC)
			inventory->recent_loads.items[kept++] = *recent_load;
	}
	inventory->recent_loads.nr = kept;

	inventory->partial_scan_at = time;
	cost = look(inventory, &copied);
	inventory->paid_at = max(inventory->paid_at, time) + cost * partial_scan_factor(inventory);
}

static void *keep_watch(void *arg)
{
	struct inventory *inventory = arg;

	pthread_mutex_lock(&inventory->lock);
	if (!inventory->has_scanned)
		scan(inventory);
	while (!inventory->is_stopping) {
		u64 scan_at = next_scan(inventory), read_at = next_reading(inventory);
		u64 partial_at = next_partial_scan(inventory), window_at = inventory->window_at;
		u64 maps_at = next_map_reading(inventory);
		u64 due = min(min(min(scan_at, read_at), min(partial_at, window_at)), maps_at);
		struct timespec until = timespec_of(due);

		if (due > now_nsec())
			pthread_cond_timedwait(&inventory->changed, &inventory->lock, &until);
		else if (due == read_at)
			take_reading(inventory);
		else if (due == window_at && inventory->is_paused)
			plan_window(inventory);
		else if (due == window_at)
			count_for_a_window(inventory);
		else if (due == maps_at)
			read_maps(inventory);
		else if (due == scan_at)
			scan(inventory);
		else
			partial_scan(inventory);
	}

	if (inventory->opts.run_stats == RUN_STATS_PART_TIME)
		run_stats__flush(&inventory->stats, &inventory->found);
	run_stats__deinit(&inventory->stats);

	/* Look once more before the end, unless that would noticeably delay our exit. */
	if (inventory->opts.studies_maps ||
	    now_nsec() - inventory->maps_read_at > inventory->map_reading_cost * LAST_SCAN_FACTOR)
		read_maps(inventory);
	map_gauge__deinit(&inventory->gauge);
	if (now_nsec() - inventory->scanned_at >
	    (inventory->scan_cost ? inventory->scan_cost * LAST_SCAN_FACTOR : SCAN_PAUSE / 4))
		scan(inventory);
	else if (inventory->recent_loads.nr)
		partial_scan(inventory);
	pthread_mutex_unlock(&inventory->lock);
	return NULL;
}

static int start_run_stats(struct inventory *inventory)
{
	enum run_stats_mode *mode = &inventory->opts.run_stats;
	int err = run_stats__init(&inventory->stats);

	inventory->stats.slowdown = slowdown(inventory);
	if (!err && *mode == RUN_STATS_FULL_TIME)
		run_stats__turn_on(&inventory->stats, true, &inventory->found);
	else if (!err)
		plan_window(inventory);
	if (!err || err == -ENOMEM || err == -EMFILE)
		return err;

	if (*mode == RUN_STATS_PART_TIME) {
		*mode = RUN_STATS_OFF;
		return 0;
	}
	return pr_fail(err, "cannot turn on run statistics: %s; %s, or leave out --run-stats",
		       strerror(-err), err == -EPERM ? "run as root" : "use Linux 5.8 or later");
}

/* Before the thread starts, so that the whole of a short measurement lies between readings. */
static void scan_first(struct inventory *inventory)
{
	pthread_mutex_lock(&inventory->lock);
	scan(inventory);
	pthread_mutex_unlock(&inventory->lock);
}

int inventory__start(struct inventory **result, struct lister *lister,
		     const struct inventory_opts *opts)
{
	struct inventory *inventory = calloc(1, sizeof(*inventory));
	int err;

	if (!inventory)
		return -ENOMEM;
	*result = inventory;
	inventory->opts = *opts;
	inventory->is_paused = opts->starts_paused;
	inventory->stats = NO_RUN_STATS;
	inventory->window_at = U64_MAX;
	inventory->started_at = now_nsec();
	memcpy(inventory->seed, &inventory->started_at, sizeof(inventory->seed));

	pthread_mutex_init(&inventory->lock, NULL);
	cond__init_monotonic(&inventory->changed);

	inventory->scan.lister = inventory->load_scan.lister = inventory->lister = lister;
	inventory->scan.listener = inventory->load_scan.listener = opts->listener;
	map_gauge__init(&inventory->gauge, inventory->lister, opts->studies_maps);
	if (opts->studies_maps)
		scan_first(inventory);
	err = opts->run_stats ? start_run_stats(inventory) : 0;
	inventory->started_at = inventory->read_at = now_nsec();
	inventory->cpu_at_start = clock_nsec(CLOCK_PROCESS_CPUTIME_ID);
	err = err ?: thread__start(&inventory->thread, keep_watch, inventory);
	inventory->has_thread = !err;
	return err;
}

void inventory__stop(struct inventory *inventory)
{
	if (!inventory || !inventory->has_thread)
		return;

	pthread_mutex_lock(&inventory->lock);
	take_reading(inventory);
	if (inventory->opts.run_stats == RUN_STATS_FULL_TIME)
		run_stats__deinit(&inventory->stats);
	inventory->is_stopping = true;
	pthread_cond_broadcast(&inventory->changed);
	pthread_mutex_unlock(&inventory->lock);

	pthread_join(inventory->thread, NULL);
	inventory->has_thread = false;
}

void inventory__delete(struct inventory *inventory)
{
	if (!inventory)
		return;

	inventory__stop(inventory);
	release_held(inventory);
	run_stats__deinit(&inventory->stats);
	map_gauge__deinit(&inventory->gauge);
	scan__deinit(&inventory->scan);
	scan__deinit(&inventory->load_scan);
	array__deinit(&inventory->recent_loads);
	buf__deinit(&inventory->found);
	pthread_cond_destroy(&inventory->changed);
	pthread_mutex_destroy(&inventory->lock);
	free(inventory);
}

static void add_recent_load(struct inventory *inventory, u32 prog_id, u32 pid)
{
	recent_load_list *list = &inventory->recent_loads;
	bool is_awaited = list->nr &&
			  list->items[list->nr - 1].loaded_at > inventory->partial_scan_at;

	if (list->nr == MAX_RECENT_LOADS) {
		list->nr /= 2;
		memcpy(list->items, list->items + list->nr, list->nr * sizeof(*list->items));
	}
	if (array__push(list, (struct recent_load){ prog_id, pid, now_nsec() }))
		buf__fail(&inventory->found, -ENOMEM);
	if (!is_awaited)
		pthread_cond_broadcast(&inventory->changed);
}

/*
 * Loading the lister takes so long that the loaders of the next programs would be gone by then. So until
 * the inventory's thread has done that, this takes @prog to keep the program's maps from going.
 */
static void describe_maps(struct inventory *inventory, int *prog)
{
	if (lister__has_started(inventory->lister))
		scan__maps_of(&inventory->load_scan, *prog, &inventory->found);
	else if (inventory->nr_held < MAX_HELD_PROGS && !fd_limit__check(1))
		inventory->held[inventory->nr_held++] = take_fd(prog);
}

void inventory__loaded(struct inventory *inventory, u32 prog_id, u32 pid)
{
	int fd __autoclose = bpf_prog_get_fd_by_id(prog_id);

	pthread_mutex_lock(&inventory->lock);
	if (inventory->opts.run_stats && run_stats__hold(&inventory->stats, prog_id))
		buf__fail(&inventory->found, -ENOMEM);

	if (inventory->load_scan.said.nr > MAX_LOAD_FACTS)
		scan__forget(&inventory->load_scan);
	scan__new_loader(&inventory->load_scan, prog_id, pid, &inventory->found);

	/* There is no need to look for the hooks and maps of our own programs. */
	if (fd >= 0 && pid != (u32)getpid()) {
		add_recent_load(inventory, prog_id, pid);
		describe_maps(inventory, &fd);
	}
	pthread_mutex_unlock(&inventory->lock);
}

void inventory__read(struct inventory *inventory)
{
	pthread_mutex_lock(&inventory->lock);
	take_reading(inventory);
	while (!inventory->has_scanned)
		pthread_cond_wait(&inventory->changed, &inventory->lock);
	pthread_mutex_unlock(&inventory->lock);
}

void inventory__pause(struct inventory *inventory, bool is_paused)
{
	pthread_mutex_lock(&inventory->lock);
	if (inventory->is_paused != is_paused)
		take_reading(inventory);
	inventory->is_paused = is_paused;
	pthread_mutex_unlock(&inventory->lock);
}

void inventory__restate(struct inventory *inventory)
{
	pthread_mutex_lock(&inventory->lock);
	inventory->must_restate = true;
	pthread_cond_broadcast(&inventory->changed);
	while (inventory->must_restate)
		pthread_cond_wait(&inventory->changed, &inventory->lock);
	pthread_mutex_unlock(&inventory->lock);
}

struct overhead inventory__overhead(struct inventory *inventory, u64 *nsec)
{
	struct overhead overhead;

	pthread_mutex_lock(&inventory->lock);
	overhead = inventory->overhead;
	*nsec = inventory->read_at - inventory->started_at;
	pthread_mutex_unlock(&inventory->lock);
	return overhead;
}

void inventory__take(struct inventory *inventory, struct buf *out)
{
	pthread_mutex_lock(&inventory->lock);
	buf__add(out, inventory->found.data, inventory->found.len);
	if (inventory->found.err)
		buf__fail(out, inventory->found.err);
	inventory->found.len = 0;
	pthread_mutex_unlock(&inventory->lock);
}
