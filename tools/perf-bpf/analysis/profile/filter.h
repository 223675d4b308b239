/* SPDX-License-Identifier: GPL-2.0-only */
/* Which samples the user asked for. */
#ifndef PERF_BPF_ANALYSIS_PROFILE_FILTER_H
#define PERF_BPF_ANALYSIS_PROFILE_FILTER_H

#include "analysis/profile/pattern.h"
#include "analysis/profile/switches.h"
#include "format/sample.h"
#include "machine/history.h"

/* An empty list lets everything through, and so does all zeroes. */
struct filter {
	struct id_list cpus, pids, tids;
	struct word_list comms, dsos, symbols;
	struct word_list progs; /* anywhere on the stack */
	const char *time; /* as for perf's --time */
	const char *symbol_part; /* that a symbol must contain */
	struct switches switches;

	/* For prune.h. */
	bool hides_unnamed;
	struct symbol_pattern
		ignored_callees; /* such a function takes the samples of what it called */

	ARRAY(struct span) spans; /* from filter__prepare() */
};

void filter__deinit(struct filter *filter);

/* Converts @time into timestamps of this recording. Fails with a message if it cannot. */
int filter__prepare(struct filter *filter, const struct perf_env *env);

bool filter__has_time(const struct filter *filter, u64 time);

/* Applies the filters on time and CPU. A sample that they reject is left out of the total too. */
static inline bool filter__has_sample(const struct filter *filter, const struct sample *sample)
{
	return (!filter->cpus.ids.nr || id_list__has(&filter->cpus, sample->cpu)) &&
	       (!filter->spans.nr || filter__has_time(filter, sample->time)) &&
	       (!switches__are_set(&filter->switches) ||
		switches__are_on(&filter->switches, sample->time));
}

bool filter__has_thread(const struct filter *filter, u32 pid, u32 tid, const char *comm);

/* Whether it selects by anything but programs. */
static inline bool filter__narrows(const struct filter *filter)
{
	return filter->cpus.ids.nr || filter->pids.ids.nr || filter->tids.ids.nr ||
	       filter->comms.words.nr || filter->dsos.words.nr || filter->symbols.words.nr ||
	       filter->time || filter->symbol_part || filter->hides_unnamed ||
	       switches__are_set(&filter->switches);
}

static inline bool filter__looks_at_code(const struct filter *filter)
{
	return filter->dsos.words.nr || filter->symbols.words.nr || filter->progs.words.nr ||
	       filter->symbol_part;
}

/* By object and symbol. */
bool filter__has_place(const struct filter *filter, const struct place *place);

/* Whether @place is in one of the programs. */
bool filter__has_prog(const struct filter *filter, const struct perf_env *env,
		      const struct frame *frame, const struct place *place);

#endif
