/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The thread that copies the files of JIT runtimes. They may be large, or on a file system that never
 * answers, and the thread that drains the rings must not wait for either.
 */
#ifndef PERF_BPF_CAPTURE_JIT_THREAD_H
#define PERF_BPF_CAPTURE_JIT_THREAD_H

#include "data/writer.h"

struct jit_thread;

/* A process whose files are wanted, or, with @path, a marker that some process has mapped. */
struct jit_request {
	u32 pid;
	u64 not_before; /* see jit_process__new() */
	char *path;
	u64 inode;
};

/* It copies up to @budget bytes, and goes by the clock of @event. If it fails, it says why. */
int jit_thread__start(struct jit_thread **thread, u64 budget, const struct event *event);

/* Takes @request's path, even if it fails. Returns 0 or -ENOMEM. */
int jit_thread__ask(struct jit_thread *thread, struct jit_request request);

/* Has it look at all files again. */
void jit_thread__wake(struct jit_thread *thread);

/* Has it look for the last time, and waits a few seconds at most for that. */
void jit_thread__stop(struct jit_thread *thread);

/* Writes the parts that are ready, until they come to @max_bytes. */
int jit_thread__write(struct jit_thread *thread, struct writer *writer, size_t max_bytes);

void jit_thread__delete(struct jit_thread *thread);

#endif
