/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The records of a recording in the order they are stored, with compressed ones unpacked. They lie
 * in blocks. A record is gone at the next call, unless its block is marked as used.
 */
#ifndef PERF_BPF_DATA_STREAM_H
#define PERF_BPF_DATA_STREAM_H

#include <zstd.h>

#include "data/block.h"
#include "data/input.h"
#include "format/record.h"

/*
 * Splits a stream of bytes into records. There is one for the file, and one for what zstd unpacks.
 */
struct framer {
	struct block *block;
	u8 *at, *end;
};

struct stream {
	struct input *input;
	bool swap;
	bool has_ended;
	u64 read_offset;

	struct framer file;
	struct framer unpacked;
	struct framer *current;

	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed;
	bool zstd_is_drained;
	bool zstd_is_within_block;
	u64 packed_offset;
	u64 packed_size, unpacked_size; /* so far */

	struct block_pool blocks;
};

struct raw_record {
	struct perf_event_header header;
	const u8 *data;
	struct block *block;
};

void stream__init(struct stream *stream, struct input *input, bool swap);
void stream__deinit(struct stream *stream);

static inline bool framer__take(struct framer *framer, bool swap, struct raw_record *record)
{
	size_t left = framer->end - framer->at;

	if (left < RECORD_HEADER_SIZE)
		return false;
	record->header = record__header(framer->at, swap);
	if (record->header.size < RECORD_HEADER_SIZE || record->header.size > left)
		return false;

	record->data = framer->at;
	record->block = framer->block;
	framer->at += record->header.size;
	return true;
}

static inline size_t framer__room(const struct framer *framer)
{
	return framer->block ? (u8 *)framer->block->data + framer->block->size - framer->end : 0;
}

int stream__refill(struct stream *stream, bool may_wait, struct raw_record *record);

/* Returns 1 with a record, 0 at the end, -EAGAIN if a pipe has none yet, or another error. */
static inline int stream__next(struct stream *stream, bool may_wait, struct raw_record *record)
{
	if (likely(framer__take(stream->current, stream->swap, record)))
		return 1;
	return stream__refill(stream, may_wait, record);
}

/* These are about the record that was just returned. */
void stream__put_back(struct stream *stream, const struct raw_record *record);
int stream__unpack(struct stream *stream, const struct raw_record *record);

static inline u64 stream__offset(const struct stream *stream, const u8 *record)
{
	return stream->current == &stream->file ?
		       stream->read_offset - (stream->file.end - record) :
		       stream->packed_offset;
}

/* Whether the record itself is in the source at that offset, to be read again. */
static inline bool stream__can_reread(const struct stream *stream)
{
	return stream->current == &stream->file && stream->input->source.is_seekable;
}

/* Takes the bytes that follow a record outside its size. Adds them to @to, if that is not NULL. */
int stream__take_payload(struct stream *stream, u64 size, struct buf *to);

#endif
