/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table behind progs and top. It has a row for each BPF program: what it cost, where it is
 * attached and who loaded it. Load a profile, call prog_table__init(), and read table.rows.
 *
 * The table is built in steps. progs.c charges the samples to rows, facts.c describes each program,
 * troubled-maps.c checks its maps, runs.c works out its time per run, cost.c turns samples and run statistics into shares, payers.c says
 * who pays them, and group.c merges rows if asked to.
 *
 * Strings are valid for as long as the table and its profile. They come from the recording
 * unescaped, and are NULL if unknown. A table is not thread-safe.
 */
#ifndef PERF_BPF_ANALYSIS_PROGS_PROGS_H
#define PERF_BPF_ANALYSIS_PROGS_PROGS_H

#include <math.h>

#include "analysis/bpf/billing.h"
#include "analysis/bpf/cost-tree.h"
#include "analysis/bpf/map-health.h"
#include "analysis/bpf/payer.h"

/* Where a row's total comes from. The order matters: each is less like sampling than the last. */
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
	GROUP_BY_PAYER,
};

struct prog_line {
	struct source_line source; /* its file is NULL if there is no line information */
	const struct frame *frame; /* any one sampled frame on this line */
	struct cost self, total;
};

/* One payer's part of one row. The shares are as in the row. */
struct prog_payer {
	struct payer who;
	double self_share, total_share, own_share, hook_share;
	double slow_path_share; /* the part of @hook_share that all its system calls pay */
};

static inline double prog_payer__bill(const struct prog_payer *payer)
{
	return payer->total_share + payer->hook_share;
}

/* Run statistics, scaled up to the whole measurement if they were on for only a part of it. */
struct run_estimate {
	double runs, misses, raw_nsec; /* as the kernel counts them, on the whole machine */
	double runs_in_scope; /* those that the recording's samples are of */
	double scope_part; /* the one over the other */
	double chain_nsec; /* @raw_nsec less the clock: its time with its tail calls */
	double nsec; /* its own part of the time of all chains that it is in */
	double chain_runs; /* the runs of those chains */
};

struct troubled_map {
	const char *name;
	struct map_health health;
	const struct prog_row *last_user; /* private */
};

typedef ARRAY(struct troubled_map *) troubled_maps;

struct prog_row {
	u32 id; /* 0 for overhead, a group of several, or if the recording does not say */
	u32 nr_merged; /* 0 unless it is a group of several */
	ARRAY(u32) merged; /* their ids */
	const struct prog *prog;
	const struct prog_facts *facts;
	const char *name, *tag, *type;
	bool is_idle; /* it did not run, so it is hidden by default */
	bool is_ours; /* perf-bpf loaded it */
	bool is_filter; /* classic BPF, for seccomp or a socket */
	bool is_overhead; /* a trampoline, a dispatcher or the interpreter */

	struct cost self; /* samples in its own JIT code */
	struct cost total; /* those, and the samples in all that it called */
	struct cost own; /* the total, less that of other programs which ran under it */
	struct cost hook; /* samples in the machinery that calls it: see billing.h */
	struct cost hook_parts[NR_HOOK_KINDS];
	struct run_count runs; /* as they were counted */
	struct run_estimate timed;
	bool has_runs; /* @runs is known, even if it is 0 */
	bool has_irqs_off; /* its hook runs with interrupts off, where a timer cannot sample */

	/* Fractions of one CPU, or of all events: see cost_scale.is_time. NAN if unknown. */
	double self_share, total_share, own_share, hook_share;
	enum cost_source source;
	bool hook_is_estimate;
	ARRAY(struct prog_payer *) payers; /* those who pay most first; they add up to the bill */

	ARRAY(const char *) attached; /* one text for each attachment, such as "xdp eth0" */
	ARRAY(struct tail_call_map *)
	tail_call_maps; /* those that hold it, for others to tail-call */
	troubled_maps
		troubled_maps; /* of those that it uses, and those inside them; the worst first */
	const struct owner *owner; /* its loader, or failing that a holder */
	struct prog_line hottest; /* counting helpers, but not the subprograms that it calls */
	const char *hottest_stage; /* by which to name that line; NULL for the main function */
	const struct inlines *inlines; /* NULL if its object was not found, or it has no samples */
	struct cost_node stages; /* empty without inlined calls */

	/* Private. */
	ARRAY(const struct stack *) stacks; /* those that its detail is made from */
	struct prog_row *host; /* the program that it replaces a function of */
	ARRAY(struct prog_row *) entries; /* programs whose run time has its own in it */
	double chain_samples, chain_callee_samples; /* in its run time: all, and other programs' */
	struct cost estimated_hook; /* the part of @hook that was shared out by runs */
	bool is_out_of_scope; /* its run statistics are of more than was sampled */
	const struct prog_row *last_callee; /* marks it as visited by add_callers() */
	u32 first_dso; /* the index of the object whose symbol gave it its name */
};

typedef ARRAY(struct prog_row *) prog_rows;

/* Its total and its hook. An unknown hook adds nothing, and the bill is then a lower bound. */
static inline double prog_row__bill(const struct prog_row *row)
{
	return row->total_share + (isnan(row->hook_share) ? 0 : row->hook_share);
}

static inline bool prog_row__has_stages(const struct prog_row *row)
{
	return row->inlines && !row->inlines->problem;
}

/* Its own time for each run of its chain, in nanoseconds. NAN if unknown. */
static inline double prog_row__nsec_per_run(const struct prog_row *row)
{
	return row->timed.chain_runs > 0 ? row->timed.nsec / row->timed.chain_runs : NAN;
}

/* A map of type BPF_MAP_TYPE_PROG_ARRAY. */
struct tail_call_map {
	prog_rows users; /* the programs that refer to it, and so may tail-call what is in it */
	const struct prog_row *last_callee; /* marks it as visited by add_callers() */
};

/* What a stack counts as for a row. */
enum row_charge {
	CHARGED_OWN,
	CHARGED_NESTED, /* in the total, but another program's own */
	CHARGED_HOOK,
};

/* Is told of each stack that is added to a row. @charged returns 0 or -ENOMEM. */
struct row_observer {
	int (*charged)(void *ctx, const struct prog_row *row, const struct stack *stack,
		       enum row_charge as);
	void *ctx;
};

/* When zeroed, it is the default. */
struct progs_opts {
	bool with_idle;
	enum prog_grouping group_by;
	const struct word_list *selectors; /* as for --prog */
	struct row_observer observer;
};

/* Which event a table counts, and how its samples convert to time and to shares. */
struct cost_scale {
	const struct event *event; /* NULL if there is none that samples */
	bool is_time; /* shares are of one CPU; or else of all that the event counted */
	bool sees_irqs_off; /* the event can sample code that runs with interrupts off */
	bool has_chains; /* without kernel call chains, the cost of helpers is unknown */
	double ghz; /* if it counts cycles, and the rate could be told */
	double share_per_period;
	double nsec_per_sample; /* on average; 0 if the event does not measure time */
	double seconds; /* of sampling; 0 if unknown */
	double counted_seconds; /* of run statistics; 0 if they were off */
	double timed_seconds; /* that a struct run_estimate is for */
	double clock_nsec; /* taken off each run; 0 if it was not measured */
	struct overhead overhead;
	bool is_billed; /* the profile has its hooks, and the kernel's names to find them by */
	u64 samples;
	u32 nr_cpus; /* 0 if unknown */
};

struct prog_table {
	prog_rows rows; /* those asked for, costliest first */
	struct cost_scale scale;
	double all_share; /* of all BPF, asked for or not */
	bool lacks_stats; /* some program's cost is unknown, and run statistics would have told it */
	u32 nr_idle;
	bool has_selectors; /* @rows has only the programs that were named */
	bool is_by_payer; /* each row is a payer, and its one entry in @payers says who */

	/* For the files of this folder. */
	struct charger charger;
	struct row_observer observer;
	prog_rows all; /* with idle and unselected rows, and groups */
	struct hash_index by_key; /* rows, by charge__key() */
	struct hash_index payers;
	struct hash_index lock_costs; /* by map id: see troubled-maps.c */
	struct cost_trees stages;
	ARRAY(struct tail_call_map *) tail_call_maps;
	struct prog_row **row_of_frame; /* by frame id; NULL for a frame outside BPF */
	struct arena arena;
};

/*
 * @profile must have been loaded after profile_opts__bill(), or it will lack hooks and payers. It must outlive the table. Returns 0 or -ENOMEM,
 * and needs prog_table__deinit() either way.
 */
int prog_table__init(struct prog_table *table, struct profile *profile,
		     const struct progs_opts *opts);
void prog_table__deinit(struct prog_table *table);

/*
 * Merges @nr ungrouped tables into the first, and groups that @by. It then points into the others,
 * so it must not outlive them. Returns 0, -ENOMEM, or -EINVAL with a message if their events differ.
 */
int prog_tables__merge(struct prog_table *tables, size_t nr, enum prog_grouping by);

/* Whether @selector, as for --prog, picks any of its programs. */
bool prog_table__has(const struct prog_table *table, char *selector);

/* The row of program @id, even if it is idle, unselected or in a group. NULL if it has none. */
struct prog_row *prog_table__find(const struct prog_table *table, u32 id);

/* Of any map, troubled or not. */
struct map_health prog_table__map_health(const struct prog_table *table, u32 id);

/* Chooses the event of @profile that best measures time. There is nothing to free. */
void cost_scale__init(struct cost_scale *scale, const struct profile *profile);

/* Whether samples of @event count: it is the chosen one, or its twin on another kind of core. */
bool cost_scale__counts(const struct cost_scale *scale, const struct event *event);

static inline double cost_scale__share(const struct cost_scale *scale, struct cost cost)
{
	return (double)cost.period * scale->share_per_period;
}

/* Costliest first, and then by id. For qsort() on pointers to rows. */
int prog_rows__compare(const void *a, const void *b);

/* The steps of prog_table__init(), for the files of this folder. They fail only for lack of memory. */
int prog_table__describe(struct prog_table *table);
int prog_table__find_troubled_maps(struct prog_table *table);
int prog_table__time_runs(struct prog_table *table);
int prog_table__compute_shares(struct prog_table *table);
int prog_table__finish_payers(struct prog_table *table, struct prog_row *row);
int prog_table__add_payers(struct prog_table *table, struct prog_row *sum,
			   const struct prog_row *row, bool is_one_program);
int prog_table__group_by_payer(struct prog_table *table);
void prog_row__sort_payers(struct prog_row *row);
struct prog_payer *prog_table__payer(struct prog_table *table, struct prog_row *row,
				     struct payer who);
int prog_table__group(struct prog_table *table, enum prog_grouping by);
struct prog_row *prog_table__new_row(struct prog_table *table);

static inline const struct perf_env *prog_table__env(const struct prog_table *table)
{
	return profile__env(table->charger.profile);
}

#endif
