// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program's counts are freed with it, so we hold a descriptor of each one that is running. That
 * keeps none attached, and one that has stopped is let go a second later.
 */
#include "capture/inventory/run-stats.h"

#include "base/fd-limit.h"
#include "base/file.h"
#include "capture/bpf/copier.h"
#include "capture/bpf/info.h"
#include "capture/system/clock.h"

/* Well inside the usual limit of 1,024 open files. */
#define MAX_HELD 256
#define HOLD_NSEC NSEC_PER_SEC

/* Reading the idle programs takes at most 1/FULL_READING_FACTOR of a CPU. */
#define FULL_READING_FACTOR 400

static void release(struct run_stats *stats, struct run_counter *counter)
{
	stats->nr_held -= counter->fd >= 0;
	close_fd(&counter->fd);
}

static bool open_counter(struct run_stats *stats, struct run_counter *counter)
{
	if (counter->fd < 0) {
		counter->fd = bpf_prog_get_fd_by_id(counter->id);
		stats->nr_held += counter->fd >= 0;
	}
	return counter->fd >= 0;
}

static bool has_run_within(const struct run_counter *counter, u64 nsec, u64 now)
{
	return counter->active_at && now - counter->active_at < nsec;
}

/* With rare and short windows, a program that is in use can miss many in a row. */
static bool is_active(const struct run_stats *stats, const struct run_counter *counter, u64 now)
{
	return has_run_within(counter, HOLD_NSEC * stats->slowdown * stats->slowdown, now);
}

/* Sets @interval's count to the change since the last reading. False if the program is gone. */
static bool read_counter(struct run_stats *stats, struct run_counter *counter,
			 struct run_interval *interval)
{
	struct run_count *change = &interval->count;
	struct bpf_prog_info info = {};

	if (!open_counter(stats, counter) || bpf__get_info(counter->fd, &info)) {
		release(stats, counter);
		return false;
	}

	change->runs = info.run_cnt - counter->count.runs;
	change->nsec = info.run_time_ns - counter->count.nsec;
	change->misses = info.recursion_misses - counter->count.misses;
	counter->count = (struct run_count){ info.run_cnt, info.run_time_ns,
					     info.recursion_misses };
	counter->is_ours = starts_with(info.name, OUR_PROG_PREFIX);
	counter->is_for_calibration = streq(info.name, CALIBRATION_PROG_NAME);
	if (change->runs)
		counter->active_at = interval->until;

	if (!has_run_within(counter, HOLD_NSEC, interval->until) || stats->nr_held > MAX_HELD)
		release(stats, counter);
	return true;
}

/* Ids only go up, so the programs that we have not met come after those that we have. */
static int add_new_counters(struct run_stats *stats, u64 active_at)
{
	u32 id = stats->counters.nr ? stats->counters.items[stats->counters.nr - 1].id : 0;

	while (!bpf_prog_get_next_id(id, &id)) {
		struct run_counter counter = { id, -1, .active_at = active_at };

		if (array__push(&stats->counters, counter))
			return -ENOMEM;
	}
	return 0;
}

static int compare_counters(const void *a, const void *b)
{
	return compare(((const struct run_counter *)a)->id, ((const struct run_counter *)b)->id);
}

int run_stats__hold(struct run_stats *stats, u32 id)
{
	struct run_counter key = { id }, *counter;
	int err = add_new_counters(stats, now_nsec());

	if (err || !stats->counters.nr || stats->nr_held >= MAX_HELD)
		return err;
	counter = bsearch(&key, stats->counters.items, stats->counters.nr, sizeof(key),
			  compare_counters);
	if (counter)
		open_counter(stats, counter);
	return 0;
}

/* Whether any program but ours is loaded. */
static bool have_work(struct run_stats *stats)
{
	if (add_new_counters(stats, now_nsec()))
		return true;
	array__for_each(counter, &stats->counters) {
		if (!counter->is_ours)
			return true;
	}
	return false;
}

enum which_counters {
	ACTIVE = BIT(0),
	IDLE = BIT(1),
};

/* Reads counters, and drops those that are gone. Without @out, what they had counted is discarded. */
static void read_counters(struct run_stats *stats, enum which_counters which,
			  struct run_interval interval, struct buf *out)
{
	size_t kept = 0;

	array__for_each(counter, &stats->counters) {
		bool is_held = counter->fd >= 0 || is_active(stats, counter, interval.until);

		interval.count = (struct run_count){};
		if ((which & (is_held ? ACTIVE : IDLE)) && !read_counter(stats, counter, &interval))
			continue;
		if (out && (interval.count.runs || interval.count.misses) &&
		    !counter->is_for_calibration) {
			fact__write_runs(counter->id, &interval, out);
			stats->spent_nsec += interval.count.runs * stats->added_psec / 1000;
		}
		stats->counters.items[kept++] = *counter;
	}
	stats->counters.nr = kept;
}

/* Ends an interval with a reading of @which counters. */
static void end_interval(struct run_stats *stats, enum which_counters which, struct buf *out)
{
	struct run_interval interval = { stats->read_at, now_nsec() };

	if (add_new_counters(stats, interval.until))
		buf__fail(out, -ENOMEM);
	read_counters(stats, which, interval, out);
	fact__write_clocks(0, interval.until - interval.from, out);
	stats->read_at = interval.until;
}

static void calibrate(struct run_stats *stats, struct buf *out)
{
	struct stats_cost cost;

	if (stats->fd < 0 || !calibrator__measure(&stats->calibrator, &cost))
		return;
	fact__write_clock_cost(cost.counted_psec, out);
	stats->added_psec = cost.added_psec;
}

void run_stats__read(struct run_stats *stats, struct buf *out)
{
	end_interval(stats, ACTIVE | IDLE, out);
	calibrate(stats, out);
}

/*
 * Another tool may turn the statistics on at any time. So we read the active programs again at the
 * start, and count only what changes between then and the end.
 */
void run_stats__turn_on(struct run_stats *stats, bool is_lasting, struct buf *out)
{
	if (is_lasting || have_work(stats))
		stats->fd = bpf_enable_stats(BPF_STATS_RUN_TIME);
	calibrate(stats, out);
	stats->read_at = now_nsec();
	read_counters(stats, ACTIVE, (struct run_interval){ .until = stats->read_at }, NULL);
}

void run_stats__flush(struct run_stats *stats, struct buf *out)
{
	u64 start = now_nsec(), end;

	read_counters(stats, IDLE, (struct run_interval){ stats->idle_read_at, start }, out);
	end = now_nsec();
	stats->idle_read_at = start;
	stats->next_full_reading = end + (end - start) * FULL_READING_FACTOR * stats->slowdown;
}

void run_stats__turn_off(struct run_stats *stats, struct buf *out)
{
	end_interval(stats, ACTIVE, out);
	close_fd(&stats->fd);
	if (now_nsec() >= stats->next_full_reading)
		run_stats__flush(stats, out);
}

static int check_kernel(void)
{
	int fd __autoclose = bpf_enable_stats(BPF_STATS_RUN_TIME);

	return min(fd, 0);
}

int run_stats__init(struct run_stats *stats)
{
	int err;

	*stats = NO_RUN_STATS;
	err = fd_limit__check(MAX_HELD) ?: check_kernel();
	if (err)
		return err;

	calibrator__init(&stats->calibrator);

	/* Whatever they have counted so far was for someone else. */
	stats->idle_read_at = now_nsec();
	err = add_new_counters(stats, 0);
	read_counters(stats, IDLE, (struct run_interval){ .until = stats->idle_read_at }, NULL);
	return err;
}

void run_stats__deinit(struct run_stats *stats)
{
	array__for_each(counter, &stats->counters)
		release(stats, counter);
	array__deinit(&stats->counters);
	close_fd(&stats->fd);
	calibrator__deinit(&stats->calibrator);
}
