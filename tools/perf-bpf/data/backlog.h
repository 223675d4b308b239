/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records that must wait for the end of a round, but for which there is no room in memory. A round
 * holds every CPU's ring, so on a large machine that is most of them.
 *
 * They are left where they are in the file, in chunks, and each chunk is read again when the time of
 * its oldest record comes. So about one chunk for each CPU is in memory at once. What came from a
 * pipe or from zstd cannot be read again, and goes through a temporary file.
 */
#ifndef PERF_BPF_DATA_BACKLOG_H
#define PERF_BPF_DATA_BACKLOG_H

#include "base/heap.h"
#include "data/run.h"

struct chunk {
	u64 offset; /* in the recording, or else in the temporary file */
	u32 size;
	u32 first_serial, nr_records;
	bool is_copy;
	void *bytes; /* of a copy that the temporary file did not take */
};

struct backlog {
	struct stream *stream;
	min_heap chunks; /* by the time of their oldest record */
	u64 left_in_source; /* bytes */
	u64 size_of_copies; /* in whole pages, so that many small ones cannot fill TMPDIR */

	/* The chunk that is still growing. */
	struct chunk last;
	u64 last_time;
	struct buf last_copy;

	int temporary_fd;
	u64 temporary_size;
	struct framer loaded;
};

void backlog__init(struct backlog *backlog, struct stream *stream);
void backlog__deinit(struct backlog *backlog);

/* Adds the records that the stream has just returned. */
int backlog__add(struct backlog *backlog, const struct record_run *run);

/* How many more bytes the growing chunk can take. */
static inline size_t backlog__room(const struct backlog *backlog)
{
	return SMALL_BLOCK - min(backlog->last.size, SMALL_BLOCK);
}

/* Call it after adding, and before the functions below. */
int backlog__end_chunk(struct backlog *backlog);

/* U64_MAX if it is empty. */
static inline u64 backlog__oldest(const struct backlog *backlog)
{
	return backlog->chunks.nr ? backlog->chunks.items[0].key : U64_MAX;
}

/*
 * Removes the chunk with the oldest record, and loads it for backlog__next(). Returns its size, and
 * gives the serial number of its first record.
 */
int backlog__load(struct backlog *backlog, u32 *serial);

static inline bool backlog__next(struct backlog *backlog, struct raw_record *record)
{
	return framer__take(&backlog->loaded, backlog->stream->swap, record);
}

#endif
