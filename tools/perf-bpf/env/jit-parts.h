/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a recording has of the files in which JIT runtimes list their code. The recorder copies them
 * in parts, as they grow. Documentation/file-format.rst has the bytes.
 */
#ifndef PERF_BPF_ENV_JIT_PARTS_H
#define PERF_BPF_ENV_JIT_PARTS_H

#include "base/arena.h"
#include "base/array.h"
#include "base/buf.h"
#include "base/cursor.h"

/* Before compression. */
#define JIT_MAX_PART_SIZE (1 * MiB)
#define JIT_MAX_SAVED_FILE (64 * MiB)
#define JIT_MAX_SAVED (256 * MiB)

/* Never renumber these. Readers skip kinds that they do not know. */
enum jit_part_kind {
	JIT_PROCESS = 1, /* has no bytes, and comes before the process's other parts */
	JIT_MAP = 2,
	JIT_DUMP = 3,
};

/* JIT_PROCESS: it has another /tmp than the recorder, or knows itself by another pid. */
#define JIT_IS_CONTAINED 1

/* The file has more, which was over the budget. */
#define JIT_IS_OVER_BUDGET 2

/* One moment by three clocks. It is all zeroes if the recorder could not compare them. */
struct jit_clocks {
	u64 time; /* as samples have it */
	u64 monotonic; /* as the process sees it */
	u64 counter, counter_hz; /* the TSC or its like; 0 without one */
};

struct jit_part {
	u32 id; /* counts up from 1 */
	u32 kind;
	u32 pid;
	u32 flags;
	u32 parent; /* JIT_PROCESS: it was forked from this one and has not called exec; or 0 */
	u32 frame_size;
	struct jit_clocks clocks;

	/* The bytes were written, or the process was started, between these times of samples. */
	u64 earliest, latest;

	u64 started; /* JIT_PROCESS: in nanoseconds since 1970, or a time before that */
	u64 inode; /* JIT_DUMP: tells a process's dumps apart */
	u64 offset; /* in the file; 0 also when that has been written anew */
	const void *frame; /* of zstd */
};

/* When zeroed, it is empty. */
struct jit_parts {
	ARRAY(struct jit_part) all;
	struct arena arena;
	bool is_whole; /* the header had them, so no more will come among the records */
};

void jit_parts__deinit(struct jit_parts *parts);

/* Adds one entry of the JIT_FILES feature, unless it is there already. */
int jit_parts__read(struct jit_parts *parts, struct cursor *in);
void jit_part__write(const struct jit_part *part, struct buf *out);

#endif
