// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns run statistics into each program's runs and time per run.
 *
 * The kernel times only the program that a hook calls. Programs that this one tail-calls, and freplace
 * programs inside it, are part of that time. Together with it they are a tail-call chain, and we
 * split the chain's time among them as the samples are split.
 */
#include <math.h>

#include "analysis/progs/progs.h"

/* The kernel's limit on a chain of tail calls. */
#define MAX_TAIL_CALLS 33

/* With fewer samples than this expected, their absence proves nothing. */
#define MIN_EXPECTED_SAMPLES 10

/* If samples seem to take more of the time than this leaves, their cost was measured wrongly. */
#define MIN_UNDISTURBED 0.5

static int add_entry(struct prog_row *member, struct prog_row *row, int depth);

static int add_callers(struct prog_row *member, const struct prog_row *row, int depth)
{
	if (depth == MAX_TAIL_CALLS)
		return 0;
	if (row->host && add_entry(member, row->host, depth + 1))
		return -ENOMEM;

	array__for_each(array, &row->tail_call_maps) {
		if ((*array)->last_callee == member)
			continue;
		(*array)->last_callee = member;
		array__for_each(user, &(*array)->users) {
			if (add_entry(member, *user, depth + 1))
				return -ENOMEM;
		}
	}
	return 0;
}

/* @row can lead to @member, which therefore runs on its hooks, and may be in its run time. */
static int add_entry(struct prog_row *member, struct prog_row *row, int depth)
{
	if (row == member || row->last_callee == member)
		return 0;
	row->last_callee = member;
	member->has_irqs_off |= row->has_irqs_off;
	if (row->runs.runs && array__push(&member->entries, row))
		return -ENOMEM;
	return add_callers(member, row, depth);
}

/* How much of @member's samples to put down to @entry: in proportion to the entries' run times. */
static double part_from(const struct prog_row *member, const struct prog_row *entry)
{
	double whole = member->timed.chain_nsec;

	array__for_each(other, &member->entries)
		whole += (*other)->timed.chain_nsec;
	return whole > 0 ? entry->timed.chain_nsec / whole : 0;
}

/* Gives @member its part of the time of the chains that @entry starts. */
static void take_time(struct prog_row *member, const struct prog_row *entry)
{
	double samples = (double)member->own.samples * part_from(member, entry);

	if (entry->chain_samples > 0)
		member->timed.nsec += entry->timed.chain_nsec * samples / entry->chain_samples;
	else if (member == entry)
		member->timed.nsec += entry->timed.chain_nsec;
	else
		return;
	member->timed.chain_runs += entry->timed.runs;
}

static void split_chains(struct prog_table *table)
{
	array__for_each(row, &table->all) {
		struct prog_row *member = *row;

		member->chain_samples += (double)member->own.samples * part_from(member, member);
		array__for_each(entry, &member->entries) {
			double samples = (double)member->own.samples * part_from(member, *entry);

			(*entry)->chain_samples += samples;
			(*entry)->chain_callee_samples += samples;
		}
	}
	array__for_each(row, &table->all) {
		if ((*row)->runs.runs)
			take_time(*row, *row);
		array__for_each(entry, &(*row)->entries)
			take_time(*row, *entry);
	}
}

/* Loads are seen on the whole machine, but only the command's own processes have records. */
static bool command_loaded(const struct prog_table *table, const struct owner *owner)
{
	const struct timeline *timeline = &table->charger.profile->recording.session.timeline;

	if (!owner || !owner->is_loader)
		return false;

	/* We load a scriptlet on the command's behalf. */
	return streq(owner->comm, "perf-bpf") ||
	       timeline__task(timeline, owner->pid, owner->pid, timeline->now).comm;
}

/* Whether the program's runs, which are the whole machine's, can be taken for the recording's. */
static bool stats_are_in_scope(const struct prog_table *table, const struct prog_row *row)
{
	enum recording_scope scope = prog_table__env(table)->facts.scope;

	if (!table->charger.profile->has_all_samples)
		return false;
	if (scope == SCOPE_COMMAND)
		return row->has_irqs_off || command_loaded(table, row->owner);
	return scope != SCOPE_PART;
}

/* Keeps the time per run, and as many runs as the samples account for. */
static void limit_to_scope(const struct cost_scale *scale, struct prog_row *row)
{
	double expected = row->timed.chain_nsec / (scale->nsec_per_sample ?: NAN);
	double part = min(row->chain_samples / expected, 1);

	row->is_out_of_scope = true;
	if (!row->runs.runs)
		return;
	if (!(expected >= MIN_EXPECTED_SAMPLES) || row->has_irqs_off)
		row->has_runs = false;
	else if (part < 0.5)
		row->timed.scope_part = part;
}

/* The part of a run's time that is not our own sampling interrupts. */
static double undisturbed_part(const struct prog_table *table, const struct prog_row *row)
{
	const struct cost_scale *scale = &table->scale;

	if (!scale->nsec_per_sample || (row->has_irqs_off && !scale->sees_irqs_off) ||
	    (!stats_are_in_scope(table, row) && !row->total.samples))
		return 1;
	return max(1 - (double)scale->overhead.nsec_per_sample / scale->nsec_per_sample,
		   MIN_UNDISTURBED);
}

int prog_table__time_runs(struct prog_table *table)
{
	const struct facts *facts = &prog_table__env(table)->facts;
	double part = facts__counted_part(facts) ?: 1;

	array__for_each(row, &table->all) {
		(*row)->timed = (struct run_estimate){
			.runs = (double)(*row)->runs.runs / part,
			.raw_nsec = (double)(*row)->runs.nsec / part,
			.misses = (double)(*row)->runs.misses / part,
			.chain_nsec = facts__run_nsec(facts, &(*row)->runs,
						      undisturbed_part(table, *row)) /
				      part,
			.scope_part = 1,
		};
		if (add_callers(*row, *row, 0))
			return -ENOMEM;
	}
	split_chains(table);

	array__for_each(row, &table->all) {
		struct run_estimate *timed = &(*row)->timed;

		if (!stats_are_in_scope(table, *row))
			limit_to_scope(&table->scale, *row);
		timed->runs_in_scope = timed->runs * timed->scope_part;
	}
	return 0;
}
