/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts over one or several runs: their means, their noise, and figures derived from them. */
#ifndef PERF_BPF_ANALYSIS_COUNT_STATS_H
#define PERF_BPF_ANALYSIS_COUNT_STATS_H

#include "format/count.h"

/* A running mean and variance. When zeroed, it is empty. */
struct spread {
	u64 nr;
	double mean, squares;
};

void spread__add(struct spread *spread, double value);

/* The standard error of the mean, and that as a percentage of it. */
double spread__error(const struct spread *spread);
double spread__percent(const struct spread *spread);

struct metric {
	double value;
	const char *unit; /* NULL if there is none */
	int decimals;
	bool is_percent;
	double per_second; /* if it is a rate, whose value and unit change with its size */
};

struct count_row {
	const struct count *count; /* of the last run */
	struct spread value; /* of the runs in which it was counted, before the unit's scale */
	u64 enabled, running; /* of all runs */
	struct metric metric;
};

static inline bool count_row__is_counted(const struct count_row *row)
{
	return row->value.nr;
}

static inline double count_row__running_percent(const struct count_row *row)
{
	return row->running < row->enabled ? 100 * (double)row->running / (double)row->enabled :
					     100;
}

/* In nanoseconds. */
struct run_times {
	u64 elapsed;
	bool has_usage; /* of a command that came to its end */
	u64 user, system;
};

/* When zeroed, it is empty. */
struct count_stats {
	ARRAY(struct count_row) rows;
	struct spread elapsed, user, system;
	ARRAY(u64) run_times; /* the elapsed time of each */
};

void count_stats__deinit(struct count_stats *stats);

/* Every run must have the same @counts, and the last run's must outlive the rows. */
int count_stats__add_run(struct count_stats *stats, const struct counts *counts,
			 const struct run_times *times, bool scales);

/* metrics.c. Returns 0 or -ENOMEM. */
int count_stats__derive_metrics(struct count_stats *stats);

/* "insn per cycle". NULL if the event's figure is no ratio to another count, or @attr is NULL. */
const char *attr__ratio_unit(const struct perf_event_attr *attr);

/* 0 if they are of the same CPUs, thread, cgroup and program. */
int count__compare_places(const struct count *a, const struct count *b);

#endif
