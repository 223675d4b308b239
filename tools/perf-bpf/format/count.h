/* SPDX-License-Identifier: GPL-2.0-only */
/* What a counter says: one line of stat's output, before any arithmetic. */
#ifndef PERF_BPF_FORMAT_COUNT_H
#define PERF_BPF_FORMAT_COUNT_H

#include "base/array.h"
#include "format/abi.h"

#define ANY_CPU U32_MAX
#define COMM_SIZE 16
#define MAX_CACHE_LEVEL 4

/* What gets a line of its own. */
enum aggr_mode {
	AGGR_GLOBAL,
	AGGR_THREAD,
	AGGR_CPU,
	AGGR_CORE,
	AGGR_CACHE,
	AGGR_CLUSTER,
	AGGR_DIE,
	AGGR_SOCKET,
	AGGR_NODE,
};

struct aggregation {
	enum aggr_mode mode;
	u32 cache_level; /* 0 for the last */
};

static inline bool aggr_mode__groups_cpus(enum aggr_mode mode)
{
	return mode > AGGR_CPU;
}

struct counter_reading {
	u64 value;
	u64 enabled, running; /* nanoseconds; they differ if it took turns on the PMU */
};

enum count_kind {
	COUNT_EVENT,
	COUNT_RUNS, /* of a program */
	COUNT_RUN_TIME,
};

enum count_source {
	SOURCE_UNSUPPORTED,
	SOURCE_NONE, /* the machine has the event, but we could not count it */
	SOURCE_OWN,
	SOURCE_SHARED,
	SOURCE_RUN_STATS,
};

struct count_unit {
	char name[24];
	double scale;
};

#define UNIT_NONE ((struct count_unit){ "", 1 })
#define UNIT_MSEC ((struct count_unit){ "msec", 1e-6 })

/* Borrows its pointers. */
struct count {
	enum count_kind kind;
	enum count_source source;
	const char *name;
	const struct perf_event_attr *attr; /* of an event */
	struct count_unit unit;

	u32 cpu;
	u32 tid; /* 0 unless it is one thread's */
	char comm[COMM_SIZE];
	char group
		[56]; /* of CPUs, such as the core "S0-D0-C1"; empty unless it is a sum of those */
	u32 nr_cpus; /* that are in the sum */
	const char *cgroup;
	u32 prog_id;
	const char *prog_name;
	bool misses_tail_calls; /* the program may run without being counted, so 0 proves nothing */

	bool is_disabled;
	bool was_disabled; /* all the time that the sum is of */
	struct counter_reading sum;
	double estimate; /* of the value, had each counter run all the time */
};

/* When zeroed, it is empty. */
struct counts {
	ARRAY(struct count) all;
};

static inline bool count__has_same_event(const struct count *a, const struct count *b)
{
	return a->kind == b->kind && a->attr == b->attr && a->cgroup == b->cgroup &&
	       a->prog_id == b->prog_id;
}

/* Leaves it with nothing counted, not even a zero. */
static inline void count__clear(struct count *count)
{
	count->sum = (struct counter_reading){};
	count->estimate = 0;
	count->was_disabled = true;
}

/* Adds the same event's count in another place, or at another time. */
static inline void count__add(struct count *count, const struct count *more)
{
	count->sum.value += more->sum.value;
	count->sum.enabled += more->sum.enabled;
	count->sum.running += more->sum.running;
	count->estimate += more->estimate;
	count->was_disabled &= more->was_disabled;
	if (more->source == SOURCE_NONE)
		count->source = SOURCE_NONE;
}

/* Adds what one counter has counted since @last, which it brings up to date. */
static inline void count__advance(struct count *count, struct counter_reading *last,
				  struct counter_reading now)
{
	u64 value = now.value - last->value;
	u64 enabled = now.enabled - last->enabled, running = now.running - last->running;

	count->sum.value += value;
	count->sum.enabled += enabled;
	count->sum.running += running;
	count->estimate += (double)value *
			   (running && running < enabled ? (double)enabled / (double)running : 1);
	*last = now;
}

static inline bool attr__is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

#endif
