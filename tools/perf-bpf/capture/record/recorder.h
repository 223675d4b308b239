/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes a recording: runs the capture engine into a file or a pipe, beside a workload and scriptlets
 * if there are any, until the time is up or a signal comes.
 *
 *	err = recorder__open(&recorder, &opts) ?: recorder__run(recorder, &result);
 *	recorder__delete(recorder);
 *
 * recorder__run() may be called on another thread than the rest. SIGINT, SIGTERM and SIGHUP stop it.
 * They are blocked from recorder__open() to recorder__delete(), so start other threads in between.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_RECORDER_H
#define PERF_BPF_CAPTURE_RECORD_RECORDER_H

#include "capture/record/engine.h"
#include "capture/record/record-file.h"
#include "capture/scriptlet/scriptlets.h"
#include "capture/system/control.h"

/* When to finish the output file and start another. When zeroed, never. */
struct switch_opts {
	bool on_signal; /* SIGUSR2 */
	struct event_specs events; /* whenever one of these occurs */
	u64 size;
	u64 nsec;
	u32 max_files; /* to keep; 0 for all */
};

static inline bool switch_opts__any(const struct switch_opts *opts)
{
	return opts->on_signal || opts->events.all.nr || opts->size || opts->nsec;
}

/* For a caller whose BPF programs write to the events. It is told just after they start, and before they stop. */
struct sampling_listener {
	void *ctx; /* NULL if there is none */
	int (*switched)(void *ctx, const struct event_fds *fds, bool is_on);
};

/* When zeroed, it samples the whole machine into perf.data until it is stopped. */
struct record_opts {
	struct engine_opts engine;
	char *const *command; /* to run, and to end with; may be NULL or empty */

	struct sampling_listener listener;
	struct scriptlet_specs scriptlets;
	struct id_list ignored_pids; /* whose output nobody wants */
	bool needs_follower; /* even without scriptlets */

	bool measures_off_cpu;
	struct word_list progs; /* keep only the samples under these */

	const char *output; /* "-" is standard output */
	int output_fd; /* if above 0, the pipe format goes here instead; the recorder has a copy */
	const char *
		threads; /* if set, @output is a folder, and this says which thread writes which CPUs */
	bool is_read_back; /* so @output must be a regular file */
	bool is_kept; /* and so is worth the names of JIT code, and the kernel's code */
	struct outfile *text_output; /* the caller's; committed once the command has started */
	struct writer_opts writer;
	bool no_kallsyms; /* for a reader on this machine, which has its own */
	u64 cache_size; /* for copies of the files that are sampled; 0 to make none */
	bool saves_all_files; /* even those of processes without samples */
	bool describes_end; /* each file ends with the threads and mappings as they are then */
	bool is_dated; /* the finished file gets the time in its name */
	u32 priority; /* of the threads that drain, under SCHED_FIFO; 0 for an ordinary one */
	u32 flush_msec; /* how long a record may wait; 0 for 100 */

	struct control_opts control;
	u64 duration_nsec;
	u64 max_size;
	struct switch_opts switch_output;
};

void record_opts__deinit(struct record_opts *opts);
bool record_opts__use_stdout(const struct record_opts *opts);

/* Refuses options that do not go together. recorder__open() does this too. */
int record_opts__check(const struct record_opts *opts);

static inline bool record_opts__dates_files(const struct record_opts *opts)
{
	return opts->is_dated || switch_opts__any(&opts->switch_output);
}

struct record_result {
	struct record_counts counts; /* of all its files */
	u32 nr_files;
	double overhead; /* what measuring cost, as a share of one CPU; 0 if unknown */
	int status; /* the command's, if that ended by itself */
};

struct recorder;

/* Opens the events, but starts and writes nothing. @opts must outlive @recorder. */
int recorder__open(struct recorder **recorder, struct record_opts *opts);

/* Also after a failure, and for NULL. It ends the command if that is still running. */
void recorder__delete(struct recorder *recorder);

/* Returns when the recording has ended and its descriptor is closed. */
int recorder__run(struct recorder *recorder, struct record_result *result);

/* For any thread or signal handler, before or while it runs. */
void recorder__stop(struct recorder *recorder);

/* For a caller with BPF programs of its own, which write to the events or ask whom to follow. */
const struct event_fds *recorder__fds(const struct recorder *recorder);
const struct follower *recorder__follower(const struct recorder *recorder);

/* They are loaded. recorder__run() attaches them, unless the caller has, and detaches them. */
struct scriptlets *recorder__scriptlets(struct recorder *recorder);

#endif
