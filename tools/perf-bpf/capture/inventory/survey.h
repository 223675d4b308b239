/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gathers what env/facts.h holds, on a thread of its own. The kernel announces loads but not
 * attachments, so it looks again and again: just after a load in the likely places, and everywhere
 * at a small, fixed share of a CPU. Any thread may call these.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_SURVEY_H
#define PERF_BPF_CAPTURE_INVENTORY_SURVEY_H

#include "base/buf.h"

struct survey;

struct survey_opts {
	bool run_stats;
	bool is_frugal; /* when loads never let up, find their hooks late rather than use more CPU */
	bool reads_on_request; /* run statistics and clocks, rather than every second */
};

/* Call it as sampling begins. It fails, and says why, if run statistics cannot be turned on. */
int survey__start(struct survey **survey, const struct survey_opts *opts);

/* Call it as sampling ends. What is left can still be taken. */
void survey__stop(struct survey *survey);
void survey__delete(struct survey *survey);

/* The kernel has announced a program. The sooner this is called, the likelier @pid is still there. */
void survey__loaded(struct survey *survey, u32 prog_id, u32 pid);

/* Ends an interval of run statistics now, and waits for the first look if that is not over. */
void survey__read(struct survey *survey);

/* Waits for a look that states every fact anew, for a caller that has dropped the old ones. */
void survey__restate(struct survey *survey);

/* Adds a NOTE_FACTS to @out, if anything was found since the last call. A failure sticks in @out. */
void survey__take(struct survey *survey, struct buf *out);

/* Likewise, but just the entries that the note would hold. */
void survey__take_entries(struct survey *survey, struct buf *out);

#endif
