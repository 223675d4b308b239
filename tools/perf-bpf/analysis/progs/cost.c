// SPDX-License-Identifier: GPL-2.0-only
/* Turns samples and run statistics into shares of a CPU, and decides which of the two to trust. */
#include <math.h>

#include "analysis/profile/event-choice.h"
#include "analysis/progs/progs.h"
#include "format/count.h"

/* The kernel's run time includes reading the clock, which samples do not charge to the program. */
#define CLOCK_NSEC_PER_RUN 60

/*
 * Run statistics tell how many samples a program should have got. If that is at least
 * MIN_EXPECTED_SAMPLES, and MIN_SHORTFALL times what it did get, then sampling cannot see it.
 */
#define MIN_EXPECTED_SAMPLES 10
#define MIN_SHORTFALL 4

/* Run time includes time spent preempted, so a preemptible program must fall much further short. */
#define MIN_PREEMPTIBLE_SHORTFALL 50

/* The kernel's limit on a chain of tail calls. */
#define MAX_TAIL_CALLS 33

bool cost_scale__counts(const struct cost_scale *scale, const struct event *event)
{
	return scale->event &&
	       (event == scale->event || event__is_of_other_cores(event, scale->event));
}

/* Prefers an event that has samples, then one that measures time, then any but the dummy. */
static const struct event *choose_event(const struct profile *profile)
{
	const struct event *best = NULL;
	int best_rank = 0;

	for (size_t i = 0; i < profile->totals.nr; i++) {
		const struct event *event = profile__event(profile, i);
		int rank = !event__is_dummy(event) + 4 * !!profile->totals.items[i].all.samples +
			   2 * (attr__is_clock(&event->attr) || event__is_cycles(event));

		if (rank > best_rank) {
			best = event;
			best_rank = rank;
		}
	}
	return best;
}

static double seconds(u64 nsec)
{
	return (double)nsec / NSEC_PER_SEC;
}

/*
 * The clock events sample from a timer interrupt, so they cannot. Other software events and
 * tracepoints need no interrupt. A hardware PMU uses an NMI, except on Arm.
 */
static bool sees_irqs_off(const struct event *event, const char *arch)
{
	if (event->attr.type == PERF_TYPE_SOFTWARE || event->attr.type == PERF_TYPE_TRACEPOINT)
		return !attr__is_clock(&event->attr) && !event__is_dummy(event);
	return !starts_with(arch, "aarch64") && !starts_with(arch, "arm");
}

void cost_scale__init(struct cost_scale *scale, const struct profile *profile)
{
	const struct perf_env *env = profile__env(profile);
	const struct event *event = choose_event(profile);
	u64 span = profile->last_time - profile->first_time;
	double nsec_per_period = 0;
	struct cost all = {};

	*scale = (struct cost_scale){
		.event = event,
		.seconds = seconds(env->facts.sampled_nsec ?: span),
		.counted_seconds = seconds(env->facts.counted_nsec),
		.nr_cpus = env->nr_cpus_online,
	};
	if (!event)
		return;

	for (size_t i = 0; i < profile->totals.nr; i++) {
		if (cost_scale__counts(scale, profile__event(profile, i)))
			cost__add(&all, profile->totals.items[i].all);
	}
	scale->samples = all.samples;
	scale->has_chains = event__has(event, PERF_SAMPLE_CALLCHAIN) &&
			    !event->attr.exclude_callchain_kernel;
	scale->sees_irqs_off = sees_irqs_off(event, env->arch ?: "");

	if (event__is_cycles(event))
		scale->ghz = clock_rate__estimate(&profile->clock_rate);
	if (attr__is_clock(&event->attr) || scale->ghz)
		nsec_per_period = 1 / (scale->ghz ?: 1);

	scale->is_time = scale->seconds && (nsec_per_period || !all.samples);
	if (scale->is_time)
		scale->share_per_period = nsec_per_period / NSEC_PER_SEC / scale->seconds;
	else if (all.period)
		scale->share_per_period = 1 / (double)all.period;
	if (all.samples)
		scale->nsec_per_sample = nsec_per_period * (double)all.period / (double)all.samples;
}

/*
 * The kernel counts a tail-called program's time as part of its caller's run, but samples go to the
 * callee. To compare the two, add @callee's samples to each program that can reach @row by tail
 * calls. The callee also runs on their hooks, so it inherits whether interrupts are off.
 */
static void follow_tail_calls(struct prog_row *callee, const struct prog_row *row, int depth)
{
	array__for_each(array, &row->tail_call_maps) {
		if ((*array)->last_callee == callee || depth == MAX_TAIL_CALLS)
			continue;
		(*array)->last_callee = callee;

		array__for_each(entry, &(*array)->users) {
			struct prog_row *caller = *entry;

			if (caller == callee || caller->last_callee == callee)
				continue;
			caller->last_callee = callee;
			cost__add(&caller->tail_called, callee->total);
			callee->has_irqs_off |= caller->has_irqs_off;
			follow_tail_calls(callee, caller, depth + 1);
		}
	}
}

/* Only tracing and the scheduler reach the places in the kernel where interrupts are off. */
static bool may_have_irqs_off(const struct prog_row *row)
{
	const u64 types = BIT(BPF_PROG_TYPE_KPROBE) | BIT(BPF_PROG_TYPE_TRACEPOINT) |
			  BIT(BPF_PROG_TYPE_RAW_TRACEPOINT) | BIT(BPF_PROG_TYPE_TRACING) |
			  BIT(BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE) |
			  BIT(BPF_PROG_TYPE_STRUCT_OPS);

	if (row->attached.nr && (starts_with(row->attached.items[0], "uprobe") ||
				 starts_with(row->attached.items[0], "uretprobe")))
		return false;
	return !row->prog || (row->prog->info.type < 64 && (types & BIT(row->prog->info.type)));
}

/* Samples are the default. Run statistics take over where samples miss some or all of the time. */
static enum cost_source choose_source(const struct cost_scale *scale, const struct prog_row *row)
{
	double seen = (double)(row->total.samples + row->tail_called.samples) *
		      scale->nsec_per_sample;
	double ran = (double)row->runs.nsec - (double)row->runs.runs * CLOCK_NSEC_PER_RUN;
	int shortfall = may_have_irqs_off(row) ? MIN_SHORTFALL : MIN_PREEMPTIBLE_SHORTFALL;
	bool is_hidden = row->has_irqs_off && !scale->sees_irqs_off;
	bool never_ran = row->has_runs && !row->runs.runs;

	if (!row->runs.runs || !scale->is_time)
		return is_hidden && !never_ran ? COST_UNMEASURABLE : COST_SAMPLED;
	if (is_hidden && (double)row->runs.nsec > seen)
		return COST_UNSEEN;
	if (!scale->has_chains)
		return COST_UNSEEN;
	if (ran > MIN_EXPECTED_SAMPLES * scale->nsec_per_sample && ran > shortfall * seen)
		return COST_UNSEEN;
	return row->total.samples || row->tail_called.samples ? COST_SAMPLED : COST_BRIEF;
}

static void compute_shares(const struct cost_scale *scale, struct prog_row *row)
{
	row->source = choose_source(scale, row);
	row->self_share = cost_scale__share(scale, row->self);
	row->own_share = cost_scale__share(scale, row->own);
	row->total_share = scale->has_chains ? cost_scale__share(scale, row->total) : NAN;
	if (row->source == COST_SAMPLED)
		return;

	if (!row->total.samples)
		row->self_share = NAN;
	if (row->source == COST_UNMEASURABLE) {
		row->total_share = row->total.samples ? row->total_share : NAN;
		return;
	}

	/* Run time includes tail calls, whose samples are in their own rows: do not count them twice. */
	row->total_share = seconds(row->runs.nsec) / scale->counted_seconds -
			   cost_scale__share(scale, row->tail_called);
	row->total_share = row->own_share = max(row->total_share, row->own_share);
}

void prog_table__compute_shares(struct prog_table *table)
{
	array__for_each(row, &table->all)
		follow_tail_calls(*row, *row, 0);

	array__for_each(row, &table->all) {
		compute_shares(&table->scale, *row);
		table->all_share += (*row)->own_share;
		if ((*row)->source == COST_UNMEASURABLE && !table->scale.counted_seconds)
			table->lacks_stats = true;
	}
}
