/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each row of a prog_table cost in each slice of time. It watches the table being built, so the
 * slices add up to the rows. Pass rows_over_time__observer() to prog_table__init().
 */
#ifndef PERF_BPF_ANALYSIS_EXPORT_OVER_TIME_H
#define PERF_BPF_ANALYSIS_EXPORT_OVER_TIME_H

#include "analysis/progs/progs.h"

struct cost_over_time {
	struct cost total[MAX_TIME_SLICES], hook[MAX_TIME_SLICES];
};

/* With @axis set and the rest zeroed, it is empty. */
struct rows_over_time {
	struct time_axis axis;
	struct cost_over_time all; /* a program that ran inside another counts once */

	struct hash_index by_row;
	struct arena arena;
};

void rows_over_time__deinit(struct rows_over_time *rows);
struct row_observer rows_over_time__observer(struct rows_over_time *rows);

/* NULL if @row has no samples, or the axis no slices. */
const struct cost_over_time *rows_over_time__find(const struct rows_over_time *rows,
						  const struct prog_row *row);

/* It has no slices unless the profile noted the times of its samples. */
struct time_axis profile__time_axis(const struct profile *profile);

/*
 * When sampling began, in nanoseconds since 1970, or 0 if unknown. perf's files have that only with
 * -k. Otherwise we go by when the file was last written, as perf's own header does.
 */
u64 profile__start_time(const struct profile *profile);

#endif
