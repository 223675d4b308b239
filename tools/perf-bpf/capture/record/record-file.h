/* SPDX-License-Identifier: GPL-2.0-only */
/* One file of a recording: its name, its descriptor and what has gone into it. */
#ifndef PERF_BPF_CAPTURE_RECORD_RECORD_FILE_H
#define PERF_BPF_CAPTURE_RECORD_RECORD_FILE_H

#include "base/outfile.h"
#include "capture/jit/saver.h"
#include "capture/record/code-saver.h"
#include "data/writer.h"

struct record_counts {
	u64 samples;
	u64 lost; /* records for which a ring had no room */
	u64 bytes;
	u32 progs;
	u32 missed_progs;
};

struct record_file {
	struct writer writer;
	struct outfile out; /* NO_OUTFILE if the descriptor was handed to us */
	struct record_counts counts;
	struct jit_saver jit;
	struct code_saver kernel_code;
	u64 first_time, last_time; /* of its samples */
	u64 prologue_size;
};

enum record_file_kind {
	RECORD_FILE_ANY, /* a FIFO or a device will do */
	RECORD_FILE_REGULAR,
	RECORD_FILE_FOLDER, /* with this file and its parts in it */
};

/*
 * "-" is standard output. A recording that is already there becomes @path.old, and gets its name
 * back if the new one is deleted before outfile__commit().
 */
int record_file__create(struct record_file **file, const char *path, enum record_file_kind kind);

/* In the pipe format, whatever @fd is. The file has a copy of it. */
int record_file__over(struct record_file **file, int fd);

/*
 * A file of bare records in the folder of @file, which has begun. Number 0 is @file's own. Another
 * thread may write it.
 */
int record_file__create_part(struct record_file **part, struct record_file *file, u32 number);

/* Moves the counts of @part to @file. */
void record_file__absorb(struct record_file *file, struct record_file *part);

int record_file__add_sample(struct record_file *file, const struct event *event,
			    const struct perf_event_header *sample);

static inline u64 record_file__size(const struct record_file *file)
{
	return writer__size(&file->writer) + file->writer.parts_size;
}

/* Counts programs whose code is not in the file, and says so in it. */
int record_file__add_missed(struct record_file *file, u32 nr);

/* Writes the header features and closes it, but leaves the counts. */
int record_file__finish(struct record_file *file);
void record_file__delete(struct record_file *file);

int record_file__rename(struct record_file *file, const char *path);

/* Renames it to its name and the time, as perf does: perf.data.2025010112000000. */
int record_file__archive(struct record_file *file);

#endif
