/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Estimates the CPUs' clock rate, to turn samples of cycles into time. A sample's period, divided
 * by the time since the previous sample, is the clock rate if the CPU was busy throughout, and less
 * if it was idle.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_CLOCK_RATE_H
#define PERF_BPF_ANALYSIS_PROFILE_CLOCK_RATE_H

#include "format/sample.h"

#define CLOCK_RATE_STEP_MHZ 25
#define CLOCK_RATE_MAX_MHZ 8000

/* When zeroed, it is empty. */
struct clock_rate {
	u64 pairs[CLOCK_RATE_MAX_MHZ / CLOCK_RATE_STEP_MHZ];
	const struct event *last_event;
	u64 last_time;
	u32 last_cpu, last_tid;
};

/* A hybrid machine has its kind of core in the upper half of the config. */
static inline bool event__is_cycles(const struct event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE &&
	       (u32)event->attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

/* Call this when the next sample is not the successor of the last, as after a loss. */
static inline void clock_rate__restart(struct clock_rate *rate)
{
	rate->last_event = NULL;
}

/* For samples in the order that they are stored. */
static inline void clock_rate__add(struct clock_rate *rate, const struct sample *sample)
{
	if (!event__is_cycles(sample->event))
		return;

	if (sample->event == rate->last_event && sample->cpu == rate->last_cpu &&
	    sample->tid == rate->last_tid && sample->time > rate->last_time) {
		u64 mhz = sample->period * NSEC_PER_USEC / (sample->time - rate->last_time);

		if (mhz < CLOCK_RATE_MAX_MHZ)
			rate->pairs[mhz / CLOCK_RATE_STEP_MHZ]++;
	}
	rate->last_event = sample->event;
	rate->last_time = sample->time;
	rate->last_cpu = sample->cpu;
	rate->last_tid = sample->tid;
}

void clock_rate__merge(struct clock_rate *sum, const struct clock_rate *more);

/* In cycles per nanosecond. 0 if the samples are too few to tell. */
double clock_rate__estimate(const struct clock_rate *rate);

#endif
