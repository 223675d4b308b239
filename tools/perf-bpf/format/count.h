/* SPDX-License-Identifier: GPL-2.0-only */
/* What a counter says: one line of stat's output, before any arithmetic. */
#ifndef PERF_BPF_FORMAT_COUNT_H
#define PERF_BPF_FORMAT_COUNT_H

#include "base/array.h"
#include "format/abi.h"

#define ANY_CPU U32_MAX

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
	const char *cgroup;
	u32 prog_id;
	const char *prog_name;
	bool misses_tail_calls; /* the program may run without being counted, so 0 proves nothing */

	struct counter_reading sum;
	double estimate; /* of the value, had each counter run all the time */
};

/* When zeroed, it is empty. */
struct counts {
	ARRAY(struct count) all;
};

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
