/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Series of metrics, and Prometheus's text format for them.
 *
 * A set has the series of several metrics that share their labels. It has a limit, and once that is
 * reached, all further labels share one series in which every label is "other".
 */
#ifndef PERF_BPF_AGENT_SERIES_H
#define PERF_BPF_AGENT_SERIES_H

#include "base/array.h"
#include "base/buf.h"
#include "base/hash.h"

#define MAX_SERIES_VALUES 16

struct metric {
	const char *name; /* a counter's ends in _total */
	const char *help;
};

/* Starts its lines. Each series then follows as @name, its labels, a space and its value. */
void metric__print_heading(const struct metric *metric, struct buf *out);

/* A metric with one series, and no labels. */
void metric__print(const struct metric *metric, double value, struct buf *out);

struct series {
	double values[MAX_SERIES_VALUES]; /* by metric; NAN until known, and then left out */
	u64 used_at; /* for the caller */
	char labels[]; /* as they are printed, without the braces */
};

static inline void series__add(struct series *series, int index, double more)
{
	if (!__builtin_isnan(more))
		series->values[index] =
			more + (__builtin_isnan(series->values[index]) ? 0 : series->values[index]);
}

/* With @label_names and @limit set and the rest zeroed, it is empty. */
struct series_set {
	const char *const *label_names; /* ends with NULL */
	u32 limit;

	ARRAY(struct series *) all; /* in the order that they came */
	struct hash_index by_labels;
	struct series *other; /* it is not in @all */
	struct buf scratch;
};

void series_set__deinit(struct series_set *set);

/* Finds or adds it. @labels has a value, which may be NULL, for each name. NULL when out of memory. */
struct series *series_set__get(struct series_set *set, const char *const *labels);

/* Drops the series that were last used before @time. */
void series_set__expire(struct series_set *set, u64 time);

/* Prints the series that have value @index, without a heading. @more_labels start with a comma, or are "". */
void series_set__print(const struct series_set *set, const struct metric *metric, int index,
		       const char *more_labels, struct buf *out);

/* Prints all of @nr metrics, each with the value of the same index. */
void series_set__print_all(const struct series_set *set, const struct metric *metrics, int nr,
			   struct buf *out);

#endif
