/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the recorder share. Not for use outside recorder*.c. */
#ifndef PERF_BPF_CAPTURE_RECORD_RECORDER_STATE_H
#define PERF_BPF_CAPTURE_RECORD_RECORDER_STATE_H

#include "base/signals.h"
#include "capture/bpf/prog-filter.h"
#include "capture/files/file-saver.h"
#include "capture/record/off-cpu.h"
#include "capture/record/recorder.h"
#include "capture/record/trigger.h"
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
	struct trigger trigger;
	bool must_stop, must_switch;
	struct parts *parts; /* NULL without --threads */
};

static inline bool sample__has_user_code(const struct event *event,
					 const struct perf_event_header *sample)
{
	return (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER ||
	       event__has(event, PERF_SAMPLE_REGS_USER) ||
	       (event__has(event, PERF_SAMPLE_CALLCHAIN) && !event->attr.exclude_callchain_user);
}

/* recorder-prologue.c: writes all that the newest file needs before its first sample. */
int recorder__write_prologue(struct recorder *recorder);

/* Writes the threads and mappings as they are now, if the options ask for that. */
int recorder__describe_end(struct recorder *recorder);

/* recorder-run.c: writes out the rings that overwrite, and with --switch-output begins a new file. */
int recorder__snapshot(struct recorder *recorder);

/* recorder-control.c: a control_fn. */
int recorder__obey(void *recorder, enum control_verb verb, const char *arg);

/* recorder-threads.c: the threads of --threads. Each drains some CPUs' rings into a file of its own. */
int parts__new(struct parts **parts, struct recorder *recorder);
int parts__start(struct parts *parts);
void parts__delete(struct parts *parts);

/* Has them all write what they have, and tells the recorder what it must know of that. */
int parts__collect(struct parts *parts);

/* Ends the threads, collects for the last time, and closes their files. */
int parts__finish(struct parts *parts);

/* recorder-sink.c */
struct engine_sink recorder__sink(struct recorder *recorder);
int recorder__add_progs(struct recorder *recorder, struct record_file *file,
			const struct bpf_updates *updates);
int recorder__add_loss(struct recorder *recorder, const void *record, size_t size);

/* The event of a sample that passes the filters of its -e, or NULL. For any thread. */
const struct event *recorder__event_of_wanted(const struct recorder *recorder,
					      const struct perf_event_header *sample);

/* Has the files, JIT names and kernel code saved that this sample will need. */
int recorder__save_for(struct recorder *recorder, const struct event *event,
		       const struct perf_event_header *sample);

int recorder__add_untold_losses(struct recorder *recorder);
bool recorder__is_full(const struct recorder *recorder);

/* Call it after each drain. It tells readers that they may sort what they have, and writes it out. */
int recorder__end_round(struct recorder *recorder);

#endif
