/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the recorder share. Not for use outside capture/recorder*.c. */
#ifndef PERF_BPF_CAPTURE_RECORD_RECORDER_STATE_H
#define PERF_BPF_CAPTURE_RECORD_RECORDER_STATE_H

#include "capture/bpf/prog-filter.h"
#include "capture/event/ring.h"
#include "capture/record/recorder.h"
#include "capture/synth/build-ids.h"
#include "capture/synth/jit-users.h"
#include "capture/synth/kernel-symbols.h"
#include "capture/system/interrupts.h"
#include "capture/system/workload.h"

struct recorder {
	struct record_opts *opts;
	struct workload workload;
	struct target target, wide_target;

	struct event_specs tracker;
	struct event_fds fds, tracker_fds;
	struct rings rings;
	struct bpf_watch *watch; /* NULL without BPF events */
	struct inventory *inventory; /* likewise */

	struct scriptlets scriptlets;
	struct follower *follower; /* NULL if nobody needs one */

	struct perf_env env;
	struct kernel_symbols symbols;
	struct build_ids build_ids;
	struct jit_users jit_users;
	struct prog_filter filter;

	/* While one file gives way to the next, all but the samples goes into both. */
	struct record_file *file, *next_file;
	struct word_list archived;
	struct record_result result; /* of the files that are finished */
	u64 nr_lost; /* in the rings above, as far as they have said */
	bool has_records; /* in this round */

	int stop; /* an eventfd */
	struct interrupts interrupts;
};

/* recorder-prologue.c: writes all that a file needs before its first sample. */
int recorder__write_prologue(struct recorder *recorder, struct record_file *file);

/* recorder-round.c: moves all that the kernel has written to the file. */
int recorder__do_round(struct recorder *recorder);
int recorder__add_updates(struct recorder *recorder, struct record_file *file,
			  const struct bpf_updates *updates);
int recorder__add_untold_losses(struct recorder *recorder);
bool recorder__is_full(const struct recorder *recorder);

static inline bool recorder__samples_kernel(const struct recorder *recorder)
{
	array__for_each(spec, &recorder->opts->events.all) {
		if (!spec->attr.exclude_kernel)
			return true;
	}
	return false;
}

#endif
