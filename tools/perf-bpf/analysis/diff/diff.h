/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What changed in BPF between two sides, each of one recording or several. Ids, tags and addresses differ between any two, so
 * programs match by name and type, functions by name, and lines by their text.
 */
#ifndef PERF_BPF_ANALYSIS_DIFF_DIFF_H
#define PERF_BPF_ANALYSIS_DIFF_DIFF_H

#include <math.h>

#include "analysis/diff/noise.h"
#include "analysis/profile/event-choice.h"
#include "base/strpool.h"

enum diff_level {
	DIFF_PROGRAMS,
	DIFF_FUNCTIONS,
	DIFF_LINES,
	DIFF_INLINED, /* functions, inlined or not, each with all that it calls */
};

enum diff_side {
	OLD,
	NEW,
	NR_DIFF_SIDES
};

enum diff_match {
	MATCH_FOUND,
	MATCH_EDITED, /* a line whose text changed, alone between two that match */
	MATCH_ADDED,
	MATCH_REMOVED,
	MATCH_AMBIGUOUS, /* there are several of its name or text, and this is their sum */
};

/* Something in one recording. Equal strings are equal pointers; those below its level are "". */
struct diff_item {
	const char *program, *type, *function, *file, *text;
	u32 line;
	u32 prog_id, func_index;

	/* With helpers, but not with subprograms or interrupts: the items add up, but for DIFF_INLINED. */
	u64 samples;
};

typedef ARRAY(struct diff_item) diff_items;

/* All programs of one name and type on one side. */
struct diff_program {
	const char *name, *type;
	u32 nr_active; /* the most that were sampled, or counted runs, in one recording */
	u64 samples, hook_samples;
	double nsec; /* by run statistics */
	bool has_hook; /* its cost is known */
	bool lacks_stages; /* in some recording that has samples of it */

	/* One for each recording that has it. The times are in nanoseconds per run. */
	struct observations shares, run_times, hook_times;

	/* Of the recording that is being collected. */
	struct diff_sums {
		u32 nr_active;
		u64 samples, hook_samples;
		double nsec, runs, hook_nsec, hook_runs;
		double counting, drift; /* variances of @nsec */
	} last;
};

enum diff_verdict {
	VERDICT_WORSE,
	VERDICT_BETTER,
	VERDICT_NOISE, /* chance alone could make such a change */
	VERDICT_NONE, /* the recordings do not have what it takes to tell */
};

struct diff_change {
	enum diff_verdict verdict;
	double growth; /* in nanoseconds per run, or in share */
	double slowdown; /* as a fraction of its program's old cost */
	double p_value;
};

struct diff_row {
	enum diff_match match;

	/* By side. What is not there, or cannot be known, is NULL or NAN. */
	const struct diff_item *item[NR_DIFF_SIDES];
	u64 samples[NR_DIFF_SIDES];
	double share[NR_DIFF_SIDES]; /* of the recording's samples, from 0 to 1 */
	double run_time[NR_DIFF_SIDES]; /* its part of a run of its program, in ns */

	/* These go by @run_time, or by @share if diff_opts.by_share. */
	double change; /* as a fraction of its own old cost */
	struct diff_change own;
	double impact; /* for the order of the rows: roughly, the change in share that it stands for */

	/* For a whole program, its hook. Its slowdown is a fraction of the old bill. */
	double hook_share[NR_DIFF_SIDES], hook_time[NR_DIFF_SIDES];
	struct diff_change hook;
};

struct diff_opts {
	enum diff_level level;
	const struct word_list *progs; /* as for --prog */
	bool by_share; /* the user vouches that both recordings did the same work */
};

/* The recordings of one side: at least one. */
typedef ARRAY(struct event_choice) diff_inputs;

struct diff {
	struct diff_opts opts;
	const diff_inputs *inputs; /* by side */
	bool is_calibrated; /* the times are without the clock's own */
	const char *
		without_stages; /* with DIFF_INLINED, a program that is only compared whole; or NULL */
	struct diff_recording {
		u64 samples;
		diff_items items;
		ARRAY(struct diff_program *) programs;
		struct hash_index by_name; /* and type */
		u64 most_samples; /* of any one program */
		double most_nsec;
	} sides[NR_DIFF_SIDES];

	/* What grew, then what shrank, then what stayed within the noise; the largest first. */
	ARRAY(struct diff_row) rows;
	struct strpool strings;
	struct arena arena;
};

/* The profiles should be billed, and @inputs must outlive it. Returns 0 or -ENOMEM, and needs diff__deinit() either way. */
int diff__init(struct diff *diff, const diff_inputs inputs[NR_DIFF_SIDES],
	       const struct diff_opts *opts);
void diff__deinit(struct diff *diff);

/* The new one, unless it was removed. */
static inline const struct diff_item *diff_row__item(const struct diff_row *row)
{
	return row->item[NEW] ?: row->item[OLD];
}

static inline bool diff_row__has_run_times(const struct diff_row *row)
{
	return !isnan(row->run_time[OLD]) && !isnan(row->run_time[NEW]);
}

enum gate_outcome {
	GATE_PASSED,
	GATE_FAILED, /* the row grew by more than the limit */
	GATE_HOOK_FAILED, /* the row's hook did */
	GATE_NOTHING_IN_COMMON, /* no program ran in both recordings */
	GATE_NO_RUN_TIMES, /* the row's program ran in both, but its time per run is unknown */
	GATE_TOO_NOISY, /* the row is over the limit, but within the noise */
	GATE_RENAMED, /* the row's program went, and another came that may be its new version */
};

struct gate {
	enum gate_outcome outcome;
	const struct diff_row *row; /* what decided it; NULL if no one row did */
	struct diff programs; /* private */
};

/*
 * Judges whether any program grew by more than @limit, a fraction of its old cost. It passes only
 * if the recordings show that none did. Returns 0 or -ENOMEM, and needs gate__deinit() either way.
 */
int gate__init(struct gate *gate, const struct diff *diff, double limit);
void gate__deinit(struct gate *gate);

/* Between the diff*.c files. */
int diff__collect(struct diff *diff, enum diff_side side, const struct event_choice *input);
int diff__match(struct diff *diff);
const struct diff_program *diff__program(const struct diff *diff, enum diff_side side,
					 const struct diff_item *item);

#endif
