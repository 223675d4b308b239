/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tracks which threads are being measured, as they fork and exec. A scriptlet's programs run for
 * every thread on the machine, and a bpf-output event cannot be inherited by children. So the
 * programs, and the reader of their samples, look each thread up in the follower's bitmap.
 */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_FOLLOWER_H
#define PERF_BPF_CAPTURE_SCRIPTLET_FOLLOWER_H

#include "capture/system/target.h"

struct follower_opts {
	const struct target *target;
	const struct id_list *ignored_pids; /* besides our own */
	pid_t workload; /* that has yet to exec, or 0 */
	bool no_inherit;
};

struct follower;

/* Delete it after a failure too. */
int follower__start(struct follower **follower, const struct follower_opts *opts);
void follower__delete(struct follower *follower);

/* The descriptor of a map that can stand in for __bpf_ignored__. */
int follower__map(const struct follower *follower);

/* The kernel's id for the workload, if that is to be a target once it has exec'ed, or 0. */
u32 follower__exec_tid(const struct follower *follower);

const struct follower_state *follower__state(const struct follower *follower);

/* @tid is as samples have it. */
bool follower__ignores(const struct follower *follower, u32 tid);

#endif
