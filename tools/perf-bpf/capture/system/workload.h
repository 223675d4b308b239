/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The command to measure. It is forked early and waits, so that events can be opened on it before
 * it execs.
 */
#ifndef PERF_BPF_CAPTURE_SYSTEM_WORKLOAD_H
#define PERF_BPF_CAPTURE_SYSTEM_WORKLOAD_H

#include <sys/types.h>

#include "base/types.h"

struct workload {
	const char *name;
	pid_t pid; /* 0 if there is none, or no longer */
	int pidfd; /* readable once it has ended; -1 if the kernel has no such thing */
	int gate; /* -1 once it has started */
	int status; /* as a shell has it: 128 and the signal, if one killed it */
};

#define NO_WORKLOAD ((struct workload){ .pidfd = -1, .gate = -1 })

/*
 * @workload is NO_WORKLOAD, or one that has ended, to be run again. @spare_stdout sends its output
 * to stderr, for when ours is a recording.
 */
int workload__prepare(struct workload *workload, char *const *argv, bool spare_stdout);

/* Returns once it has exec'ed, or failed to. */
int workload__start(struct workload *workload);
bool workload__has_ended(struct workload *workload);

/* Sends it SIGTERM. If it was never started, it exits without running the command. */
void workload__ask_to_end(const struct workload *workload);

/* Asks it to end, and waits until it has. */
void workload__deinit(struct workload *workload);

/* False if there is surely no such command on PATH. */
bool command_may_exist(const char *name);

#endif
