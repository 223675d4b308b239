/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Synthesizes the records for what existed before the recording began, which the kernel does not
 * announce: its own image, modules, threads and their mappings.
 */
#ifndef PERF_BPF_CAPTURE_SYNTH_SYNTH_H
#define PERF_BPF_CAPTURE_SYNTH_SYNTH_H

#include "capture/synth/build-ids.h"
#include "capture/synth/kernel-symbols.h"
#include "capture/system/target.h"
#include "data/writer.h"
#include "format/sideband.h"

/*
 * Writes @record as one of @event's. Without an id that perf can map to an event, it gives up on
 * any recording that has several.
 */
static inline void synthesize(struct sideband *record, const struct event *event, struct buf *out)
{
	record->event = event;
	record->id.id = event->ids.nr ? event->ids.items[0] : 0;
	sideband__write(record, out);
}

/* The kernel's image and modules, whose build ids may go into @env. */
int synthesize_kernel(const struct kernel_symbols *symbols, struct perf_env *env,
		      bool lists_build_ids, struct buf *out);

/* What to leave out. When zeroed, nothing. */
struct synth_opts {
	bool no_tasks, no_mappings, no_cgroups;
	u64 time; /* of the records; 0 is before all others */
};

/* The processes of @target, or all if it is NULL, with their threads and mappings. */
int synthesize_threads(const struct target *target, const struct synth_opts *opts,
		       struct build_ids *build_ids, struct writer *writer);

#endif
