/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One row for each BPF program: what it cost, where it is attached and whose it is. The strings
 * last as long as the table and its profile, are as the recording has them, and are NULL if unknown.
 */
#ifndef PERF_BPF_ANALYSIS_PROGS_PROGS_H
#define PERF_BPF_ANALYSIS_PROGS_PROGS_H

#include "analysis/bpf/charge.h"

/* Where a row's total comes from. */
enum cost_source {
	COST_SAMPLED,
	COST_BRIEF, /* run statistics, because it ran too little to be sampled */
	COST_UNSEEN, /* run statistics, because they show time that sampling could not see */
	COST_UNMEASURABLE, /* sampling cannot see its hook, and there are no statistics */
};

enum prog_grouping {
	GROUP_BY_DEFAULT, /* by id in one recording, and by name across several */
	GROUP_BY_ID,
	GROUP_BY_NAME,
	GROUP_BY_TAG,
	GROUP_BY_LOADER,
	GROUP_BY_TYPE,
};

struct prog_line {
	struct source_line source; /* its file is NULL if there is none */
	const struct frame *frame; /* one of those in it */
	struct cost self, total;
};

struct prog_row {
	u32 id; /* 0 for overhead, a group of several, or if the recording does not say */
	u32 nr_merged; /* 0 unless it is a group of several */
	ARRAY(u32) merged; /* their ids */
	const struct prog *prog;
	const struct prog_facts *facts;
	const char *name, *tag, *type;
	bool is_idle;
	bool is_ours; /* it is there to measure the others */
	bool is_overhead; /* a trampoline, a dispatcher or the interpreter */

	struct cost self, total;
	struct cost onward; /* the total of the programs that it may tail-call */
	struct cost own; /* the total, less that of other programs which ran under it */
	struct run_count runs;
	bool has_runs;
	bool has_irqs_off;

	/* In the table's unit, and NAN if unknown. */
	double self_share, total_share, own_share;
	enum cost_source source;

	ARRAY(const char *) attached;
	ARRAY(struct jump_table *) jump_tables; /* that it is in */
	const struct owner *owner; /* its loader, or failing that a holder */
	struct prog_line hottest; /* counting helpers, but not the subprograms that it calls */

	/* For use while the table is made. */
	const struct prog_row *last_callee;
	u32 first_dso;
};

typedef ARRAY(struct prog_row *) prog_rows;

/* A program array. */
struct jump_table {
	prog_rows users; /* which may tail-call what is in it */
	const struct prog_row *last_callee;
};

/* All zeroes is the default. */
struct progs_opts {
	bool with_idle;
	enum prog_grouping group_by;
	const struct word_list *selectors; /* as for --prog */
};

/* What the samples are of, and what one is worth. */
struct cost_scale {
	const struct event *event; /* NULL if there is none that samples */
	bool is_time; /* shares are of one CPU; or else of all that the event counted */
	bool sees_irqs_off;
	bool has_chains;
	double ghz; /* if it counts cycles, and the rate could be told */
	double share_per_period, nsec_per_sample;
	double seconds; /* of sampling; 0 if unknown */
	double counted_seconds; /* of run statistics; 0 if they were off */
	u64 samples;
	u32 nr_cpus; /* 0 if unknown */
};

struct prog_table {
	prog_rows rows; /* those asked for, costliest first */
	struct cost_scale scale;
	double all_share; /* of all BPF, asked for or not */
	bool lacks_stats; /* and so the cost of a program that sampling cannot see */
	u32 nr_idle;

	struct charger charger;
	prog_rows all;
	struct hash_index by_key;
	ARRAY(struct jump_table *) jump_tables;
	struct prog_row **row_of_frame;
	struct arena arena;
};

/* @profile must be BY_CHAIN. The table needs prog_table__deinit() even after a failure. */
int prog_table__init(struct prog_table *table, struct profile *profile,
		     const struct progs_opts *opts);
void prog_table__deinit(struct prog_table *table);

/* Adds the rows of the others to the first, which must not outlive them. None may be grouped yet. */
int prog_tables__merge(struct prog_table *tables, size_t nr, enum prog_grouping by);

/* Whether @selector, as for --prog, picks any of its programs. */
bool prog_table__has(const struct prog_table *table, char *selector);

/* A program's own row, whether or not it is among those asked for. */
struct prog_row *prog_table__find(const struct prog_table *table, u32 id);

void cost_scale__init(struct cost_scale *scale, const struct profile *profile);
bool cost_scale__counts(const struct cost_scale *scale, const struct event *event);

static inline double cost_scale__share(const struct cost_scale *scale, struct cost cost)
{
	return (double)cost.period * scale->share_per_period;
}

/* Costliest first, and then by id. For qsort() on pointers to rows. */
int prog_rows__compare(const void *a, const void *b);

/* Between the progs-*.c files. */
int prog_table__describe(struct prog_table *table);
void prog_table__settle_costs(struct prog_table *table);
int prog_table__group(struct prog_table *table, enum prog_grouping by);
struct prog_row *prog_table__new_row(struct prog_table *table);

static inline const struct perf_env *prog_table__env(const struct prog_table *table)
{
	return profile__env(table->charger.profile);
}

#endif
