/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the recorder share. Not for use outside recorder*.c. */
#ifndef PERF_BPF_CAPTURE_RECORD_RECORDER_STATE_H
#define PERF_BPF_CAPTURE_RECORD_RECORDER_STATE_H

#include "base/signals.h"
#include "capture/bpf/prog-filter.h"
#include "capture/files/file-saver.h"
#include "capture/record/off-cpu.h"
#include "capture/record/recorder.h"
#include "capture/synth/build-ids.h"
#include "capture/synth/jit-users.h"
#include "capture/system/workload.h"

struct recorder {
	struct record_opts *opts;
	u32 own_pid;
	struct workload workload;
	struct engine engine;

	struct scriptlets scriptlets;
	struct follower *follower; /* NULL if nobody needs one */
	struct off_cpu *off_cpu; /* likewise */

	struct build_ids build_ids;
	struct file_saver *saver; /* NULL if no files are saved */
	struct buf mappings; /* the MMAP2 records of this round */
	u64 last_task_time; /* of the latest FORK, COMM or EXIT */
	u64 hurries_until; /* rounds are short till then, since a file was gone before we looked */
	struct jit_users jit_users;
	struct prog_filter filter;

	/* While one file gives way to the next, all but the samples goes into both. */
	struct record_file *file, *next_file;
	struct word_list archived; /* the files that --switch-max-files may remove, oldest first */
	struct record_result result; /* of the files that are finished */
	u64 nr_lost; /* as far as LOST records have said */
	bool has_records; /* in this round */

	int stop; /* an eventfd */
	struct signals signals;
	struct control control;
	bool must_stop, must_switch;
};

/* recorder-prologue.c: writes all that the newest file needs before its first sample. */
int recorder__write_prologue(struct recorder *recorder);

/* Writes the threads and mappings as they are now, if the options ask for that. */
int recorder__describe_end(struct recorder *recorder);

/* recorder-control.c: a control_fn. */
int recorder__obey(void *recorder, enum control_verb verb, const char *arg);

/* recorder-sink.c */
struct engine_sink recorder__sink(struct recorder *recorder);
int recorder__add_progs(struct recorder *recorder, struct record_file *file,
			const struct bpf_updates *updates);
int recorder__add_untold_losses(struct recorder *recorder);
bool recorder__is_full(const struct recorder *recorder);

/* Call it after each drain. It tells readers that they may sort what they have, and writes it out. */
int recorder__end_round(struct recorder *recorder);

#endif
