/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Saves the perf maps and jitdumps of processes into one file of a recording, since by the time of the
 * report they may be gone. It sees the records that go into the file, and picks the processes that have
 * both anonymous code and samples. Until there is one, it opens no file.
 *
 * The records of a round come in no order across CPUs, so it acts only at the end of each.
 */
#ifndef PERF_BPF_CAPTURE_JIT_SAVER_H
#define PERF_BPF_CAPTURE_JIT_SAVER_H

#include "data/writer.h"

/* A new process, or with no parent, an exec. */
struct task_change {
	u64 time;
	u32 pid, parent;
};

/* When zeroed, it does nothing. */
struct jit_saver {
	struct writer *writer;
	u64 budget;
	u64 began; /* since 1970 */
	struct jit_thread *thread;

	struct hash_index candidates; /* by pid */
	struct arena arena;

	/* Of this round. */
	ARRAY(struct task_change) changes;
	ARRAY(u32) sampled;
	u32 last_sampled;
};

/* @max_size is what the file may grow to, or U64_MAX. */
void jit_saver__init(struct jit_saver *saver, struct writer *writer, u64 max_size);
void jit_saver__deinit(struct jit_saver *saver);

/* For whole records other than samples. It looks at those of mappings, forks and execs. */
int jit_saver__add_records(struct jit_saver *saver, const void *records, size_t size);

static inline int jit_saver__add_sample(struct jit_saver *saver, u32 pid)
{
	if (!saver->writer || pid == saver->last_sampled)
		return 0;
	saver->last_sampled = pid;
	return array__push(&saver->sampled, pid);
}

/* Writes what has been copied by now, and does not wait for more. */
int jit_saver__end_round(struct jit_saver *saver);

/* Writes all the rest. */
int jit_saver__finish(struct jit_saver *saver);

#endif
