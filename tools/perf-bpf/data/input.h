/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of a recording that are not records: its header, events and header features. The reader
 * opens one first, and then takes the records between records_start and records_end from
 * data/stream.h. Whoever finds the recording cut short or damaged notes that here.
 */
#ifndef PERF_BPF_DATA_INPUT_H
#define PERF_BPF_DATA_INPUT_H

#include "data/source.h"
#include "env/env.h"

struct input {
	struct source source;
	bool is_pipe; /* in the pipe format, wherever it is stored */
	bool has_old_magic;

	struct file_header header; /* in host order */
	u64 events_start; /* of the attrs and their ids, whichever come first */
	u64 records_start, records_end; /* the end is U64_MAX if only reading will tell */

	bool is_cut;
	bool is_damaged;
};

/* Reads the events and the header features into @env. Close it even if this fails. */
int input__open(struct input *input, struct source source, struct perf_env *env);
void input__close(struct input *input);

/* Reports the first damage only. Reading goes on where it can, but the command must fail. */
void input__damaged(struct input *input, u64 offset, const char *problem);

/* Adds an event to @env. Its attr is the next @attr_size bytes of @in, and its ids the rest of @ids. */
int input__add_event(struct perf_env *env, struct cursor *in, u64 attr_size, struct cursor *ids);

#endif
