/* SPDX-License-Identifier: GPL-2.0-only */
/* An open recording: all of it that is not a record, and what has gone wrong with it so far. */
#ifndef PERF_BPF_DATA_INPUT_H
#define PERF_BPF_DATA_INPUT_H

#include <time.h>

#include "env/env.h"

struct input {
	const char *name; /* for messages */
	int fd;
	bool is_pipe; /* in the pipe format, wherever it is stored */
	bool has_old_magic;
	bool is_seekable;
	u64 base; /* where it starts in a seekable @fd */
	u64 size; /* if seekable */
	time_t modified;

	struct file_header header; /* in host order */
	u64 events_start; /* of the attrs and their ids, whichever come first */
	u64 records_start, records_end; /* the end is U64_MAX if only reading will tell */

	bool is_cut;
	bool is_damaged;
};

/* @path is "-" for stdin. Reads the events and the header features into @env. */
int input__open(struct input *input, const char *path, struct perf_env *env);
void input__close(struct input *input);

/* Reports the first damage only. Reading goes on where it can, but the command must fail. */
void input__damaged(struct input *input, u64 offset, const char *problem);

/* Takes an attr of @attr_size bytes from @in, and the rest of @ids. */
int input__add_event(struct perf_env *env, struct cursor *in, u64 attr_size, struct cursor *ids);

#endif
