/* SPDX-License-Identifier: GPL-2.0-only */
/* Profiles in the formats of other viewers. Failures stick in @out. */
#ifndef PERF_BPF_OUTPUT_EXPORT_EXPORT_H
#define PERF_BPF_OUTPUT_EXPORT_EXPORT_H

#include "analysis/export/flames.h"

struct export_job {
	ARRAY(struct event_choice) inputs; /* at least one; BY_CHAIN and BY_COMM */
	struct flame_opts flames;
	const char *title; /* may be NULL */
	const char *source_dir; /* may be NULL */
	const struct word_list *progs; /* as for --prog */

	/* For pprof. */
	bool hides_addresses; /* which would give away where the kernel is in memory */
	double ghz; /* if not 0, cycles become nanoseconds at this rate */
};

struct export_format {
	const char *name;
	const char *endings[4];
	bool is_binary;
	void (*print)(const struct export_job *export, struct buf *out);
};

/* NULL if there is none. */
const struct export_format *export_format__named(const char *name);
const struct export_format *export_format__of_path(const char *path);

/* Merges the inputs into @flames, whose @opts the caller has set. */
int export__build_flames(const struct export_job *export, struct flames *flames);

/* The title that was asked for, or one made of the inputs' names. Not disarmed. */
void export__print_title(const struct export_job *export, struct buf *out);

/* What a weight counts: "samples", or the event. */
const char *export__unit(const struct export_job *export);

/* Whether the inputs' periods can be added up. */
bool export__has_one_event(const struct export_job *export);

void export__print_folded(const struct export_job *export, struct buf *out);
void export__print_svg(const struct export_job *export, struct buf *out);
void export__print_html(const struct export_job *export, struct buf *out);
void export__print_pprof(const struct export_job *export, struct buf *out);

#endif
