/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's samples in time order, in perf script's text. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_SCRIPT_H
#define PERF_BPF_OUTPUT_SCRIPT_SCRIPT_H

#include "analysis/profile/filter.h"
#include "analysis/profile/recording.h"
#include "output/script/fields.h"

/* perf 6.5 widened the ids, went back to virtual addresses and began to forget exited threads. */
enum script_dialect {
	LIKE_RECORDER, /* the perf that made the recording, or else the older text */
	LIKE_OLDER_PERF,
	LIKE_NEWER_PERF,
};

/* For "6.12.3-rc1". LIKE_RECORDER if it is no version of perf. */
enum script_dialect script_dialect__of(const char *version);

struct script_opts {
	const struct filter *filter;
	struct script_fields fields;
	enum script_dialect dialect;
	u32 max_depth;
	u32 max_blocks; /* for BLOCK_FIELDS; 0 for all */
	bool hides_chains;
	struct word_list last_frames; /* a chain ends at these symbols */
	bool in_nsec;
	bool since_start, since_previous; /* times */
	bool is_narrow; /* perf's "latency" format */
	bool shows_full_paths; /* in srcline */
	bool splits_by_event; /* into files */

	/* Samples of these events turn the output on and off. Either may be NULL. */
	const char *switch_on, *switch_off;
	bool shows_switching_samples;

	struct shown_records {
		bool tasks, mmaps, bpf, lost, switches, namespaces, cgroups, text_pokes, rounds;
	} shows;
};

/* Runs the recording's session. If it stops because @out has failed, it leaves that unsaid. */
int script__print(struct recording *recording, const struct script_opts *opts, struct buf *out);

#endif
