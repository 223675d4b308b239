// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program's counts die with it, so we hold those that are running. That keeps none attached, and
 * one that has stopped is let go at the next reading.
 */
#include "capture/inventory/run-stats.h"

#include "base/fd-limit.h"
#include "base/file.h"
#include "capture/bpf/info.h"

/* Well inside the usual limit of 1,024 open files. */
#define MAX_HELD 256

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

/* False if the program is gone. */
static bool read_counter(struct run_stats *stats, struct run_counter *counter,
			 struct run_count *change)
{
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

	if ((!change->runs && !counter->is_new) || stats->nr_held > MAX_HELD)
		release(stats, counter);
	counter->is_new = false;
	return true;
}

/* Ids only go up, so the programs that we have not met come after those that we have. */
static int add_new_counters(struct run_stats *stats)
{
	u32 id = stats->counters.nr ? stats->counters.items[stats->counters.nr - 1].id : 0;

	while (!bpf_prog_get_next_id(id, &id)) {
		struct run_counter counter = { id, -1, .is_new = true };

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
	int err = add_new_counters(stats);

	if (err || !stats->counters.nr || stats->nr_held >= MAX_HELD)
		return err;
	counter = bsearch(&key, stats->counters.items, stats->counters.nr, sizeof(key),
			  compare_counters);
	if (counter)
		open_counter(stats, counter);
	return 0;
}

void run_stats__read(struct run_stats *stats, u64 now, struct buf *out)
{
	struct run_interval interval = { stats->read_at, now };
	size_t kept = 0;

	if (add_new_counters(stats))
		buf__fail(out, -ENOMEM);

	array__for_each(counter, &stats->counters) {
		if (!read_counter(stats, counter, &interval.count))
			continue;
		if (interval.count.runs || interval.count.misses)
			fact__write_runs(counter->id, &interval, out);
		stats->counters.items[kept++] = *counter;
	}
	stats->counters.nr = kept;

	fact__write_clocks(0, now - stats->read_at, out);
	stats->read_at = now;
}

int run_stats__start(struct run_stats *stats, u64 now)
{
	struct buf before __autobuf = {};

	*stats = (struct run_stats){ .read_at = now };
	stats->fd = fd_limit__check(MAX_HELD) ?: bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (stats->fd < 0)
		return stats->fd;

	/* Whatever they have counted so far was for someone else. */
	run_stats__read(stats, now, &before);
	return before.err;
}

void run_stats__stop(struct run_stats *stats)
{
	array__for_each(counter, &stats->counters)
		release(stats, counter);
	array__deinit(&stats->counters);
	close_fd(&stats->fd);
}
