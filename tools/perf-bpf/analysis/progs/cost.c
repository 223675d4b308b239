// SPDX-License-Identifier: GPL-2.0-only
/* Turns samples and run statistics into shares of a CPU, and decides which of the two to trust. */
#include <math.h>

#include "analysis/profile/event-choice.h"
#include "analysis/progs/progs.h"
#include "format/count.h"

/* The kernel's run time includes reading the clock. This stands in where that was not measured. */
#define CLOCK_NSEC_PER_RUN 60

/*
 * Run statistics tell how many samples a program should have got. If that is at least
 * MIN_EXPECTED_SAMPLES, and MIN_SHORTFALL times what it did get, then sampling cannot see it.
 */
#define MIN_EXPECTED_SAMPLES 10
#define MIN_SHORTFALL 4

/* Run time includes time spent preempted, so a preemptible program must fall much further short. */
#define MIN_PREEMPTIBLE_SHORTFALL 50

/* A hook is marked as an estimate if more than this part of it was shared out by runs. */
#define MAX_UNMARKED_PART 0.1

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

static bool can_find_hooks(const struct profile *profile)
{
	if (profile->stacks.nr && !profile->stacks.items[0]->origin)
		return false;
	for (size_t id = 0; id < profile__nr_frames(profile); id++) {
		const struct frame *frame = profile__frame(profile, id);

		if (frame->at.dso && frame->at.dso->kind == DSO_KERNEL && frame->place.symbol)
			return true;
	}
	return false;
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
		.timed_seconds = seconds(env->facts.counted_nsec) /
				 (facts__counted_part(&env->facts) ?: 1),
		.clock_nsec = facts__clock_nsec(&env->facts),
		.overhead = env->facts.overhead,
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
	scale->is_billed = scale->has_chains && can_find_hooks(profile);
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
	double samples = (double)row->total.samples + row->chain_callee_samples;
	double seen = samples * scale->nsec_per_sample;
	double ran = row->timed.chain_nsec -
		     (scale->clock_nsec ? 0 : row->timed.runs * CLOCK_NSEC_PER_RUN);
	int shortfall = may_have_irqs_off(row) ? MIN_SHORTFALL : MIN_PREEMPTIBLE_SHORTFALL;
	bool is_hidden = row->has_irqs_off && !scale->sees_irqs_off;
	bool never_ran = !row->runs.runs &&
			 (row->has_runs ||
			  (scale->counted_seconds && !row->entries.nr && !row->total.samples));

	if (!row->runs.runs || !scale->is_time || row->is_out_of_scope)
		return is_hidden && !never_ran ? COST_UNMEASURABLE : COST_SAMPLED;
	if (is_hidden && row->timed.chain_nsec > seen)
		return COST_UNSEEN;
	if (!scale->has_chains)
		return COST_UNSEEN;
	if (ran > MIN_EXPECTED_SAMPLES * scale->nsec_per_sample && ran > shortfall * seen)
		return COST_UNSEEN;
	return samples > 0 ? COST_SAMPLED : COST_BRIEF;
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
	row->total_share = (row->timed.chain_nsec / scale->timed_seconds -
			    row->chain_callee_samples * scale->nsec_per_sample / scale->seconds) /
			   NSEC_PER_SEC;
	row->total_share = max(row->total_share, cost_scale__share(scale, row->total));
	row->own_share = row->total_share - cost_scale__share(scale, row->total) +
			 cost_scale__share(scale, row->own);
}

/* Whether no sample in its hooks means that they cost next to nothing. */
static bool hooks_are_visible(const struct cost_scale *scale, const struct prog_row *row)
{
	if (row->has_irqs_off && !scale->sees_irqs_off)
		return false;
	if (row->is_filter)
		return streq(row->type, "seccomp");

	for (size_t i = 0; row->facts && i < row->facts->attached.nr; i++) {
		const struct attach_point *point = &row->facts->attached.items[i];
		bool is_free = streq(point->hook, "tail_call") || streq(point->hook, "freplace");

		/* tcx is inlined into the functions that every packet passes through. */
		if ((!attach_point__hook_kinds(point) && !is_free) || streq(point->hook, "tcx"))
			return false;
	}
	return row->facts && row->facts->attached.nr;
}

static void compute_hook(const struct cost_scale *scale, struct prog_row *row)
{
	bool is_visible = hooks_are_visible(scale, row);
	struct cost after_irqs = row->hook_parts[HOOK_PERF_EVENT];

	row->hook_share = cost_scale__share(scale, row->hook);
	if (!scale->is_billed || isnan(row->total_share) || (!is_visible && !row->hook.samples))
		row->hook_share = NAN;
	row->hook_is_estimate = (double)row->estimated_hook.period >
					MAX_UNMARKED_PART * (double)row->hook.period ||
				(row->hook.samples && row->has_irqs_off && !scale->sees_irqs_off);

	/* Where the hook itself turns interrupts off, the program's samples land in it. */
	cost__add(&after_irqs, row->hook_parts[HOOK_KPROBE]);
	if (row->source == COST_UNSEEN && row->has_irqs_off && row->hook.samples)
		row->hook_share -= min(cost_scale__share(scale, after_irqs),
				       row->total_share - cost_scale__share(scale, row->total));
	if (row->hook_is_estimate && !(row->hook_share > 0))
		row->hook_share = NAN;
}

int prog_table__compute_shares(struct prog_table *table)
{
	array__for_each(entry, &table->all) {
		struct prog_row *row = *entry;

		compute_shares(&table->scale, row);
		compute_hook(&table->scale, row);
		table->all_share += row->own_share + (isnan(row->hook_share) ? 0 : row->hook_share);
		if (row->source == COST_UNMEASURABLE &&
		    (!table->scale.counted_seconds || row->is_out_of_scope))
			table->lacks_stats = true;
		if (prog_table__finish_payers(table, row))
			return -ENOMEM;
	}
	return 0;
}
