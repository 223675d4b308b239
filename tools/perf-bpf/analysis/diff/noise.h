/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells a change from noise. A figure has two kinds of noise: that of counting, which a longer recording
 * shrinks, and the drift of the machine's speed, which it does not. Only several recordings show
 * the drift for certain. With one, we go by how the figure wandered during it.
 */
#ifndef PERF_BPF_ANALYSIS_DIFF_NOISE_H
#define PERF_BPF_ANALYSIS_DIFF_NOISE_H

#include "env/facts.h"

/* The chance that any row of a table is called better or worse when nothing has changed. */
#define FALSE_ALARM_RATE 0.04

/* A figure in each recording of one side. When zeroed, it is empty. */
struct observations {
	u32 nr;
	double sum, sum_of_squares;
	double counting, drift; /* sums of the variances that each recording expects of itself */
};

void observations__add(struct observations *all, double value, double counting, double drift);

struct estimate {
	double value; /* NAN if unknown */
	double variance;
	double drift; /* the part of @variance that was estimated from @freedom degrees of freedom */
	u32 freedom;
};

/* The mean of @side, whose spread is pooled with that of @other. */
struct estimate observations__mean(const struct observations *side,
				   const struct observations *other);

/* The same for a time. Unlike a share of the samples, it changes with the machine's speed. */
struct estimate observations__mean_time(const struct observations *side,
					const struct observations *other);

/* The product of two independent estimates. */
struct estimate estimate__times(struct estimate a, struct estimate b);

/* The share @part of @whole samples. */
struct estimate estimate__proportion(u64 part, u64 whole);

/* The chance of so large a difference, in either direction, if the two are really the same. */
double estimates__p_value(struct estimate a, struct estimate b);

/* How far from the truth @estimate is, or further, with a chance of @p_value. */
double estimate__margin(struct estimate estimate, double p_value);

/* How @prog's time per run wandered during its recording, as a variance in square nanoseconds. */
double run_time__drift(const struct prog_facts *prog);

#endif
