/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile with its table of programs, reference-counted. Each view holds one, so it stays valid
 * while top moves on to the next interval.
 */
#ifndef PERF_BPF_TUI_SNAPSHOT_H
#define PERF_BPF_TUI_SNAPSHOT_H

#include "analysis/annotate/annotator.h"
#include "analysis/progs/progs.h"

struct snapshot {
	u32 nr_holders;
	struct profile *profile;
	bool owns_profile;
	struct prog_table table;
	const char *event; /* the one to annotate; NULL for the default */
	const char *source_dir; /* may be NULL */

	bool has_annotator;
	struct annotator annotator;
};

/* The caller holds the new one. If @owns_profile, it takes that even when it fails. */
int snapshot__new(struct snapshot **snapshot, struct profile *profile, bool owns_profile,
		  const struct progs_opts *opts);

/* Lets go of what is in @holder, and holds @snapshot there instead. Either may be NULL. */
void snapshot__hold(struct snapshot **holder, struct snapshot *snapshot);

static inline void snapshot__release(struct snapshot **holder)
{
	snapshot__hold(holder, NULL);
}

/* Made on first use. NULL when out of memory. */
struct annotator *snapshot__annotator(struct snapshot *snapshot);

#endif
