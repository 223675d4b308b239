// SPDX-License-Identifier: GPL-2.0-only
#include "data/stream.h"

/*
 * The limit on the compression ratio. A recording of an idle machine reaches a few hundred, and a
 * run of zeroes tens of thousands.
 */
#define MAX_EXPANSION 4096
#define FREE_EXPANSION (64 * MiB)

/* What zstd asks for next when it has ended a block but not the frame. */
#define ZSTD_BLOCK_HEADER_SIZE 3

void stream__init(struct stream *stream, struct input *input, bool swap)
{
	*stream = (struct stream){
		.input = input,
		.swap = swap,
		.read_offset = input->records_start,
		.current = &stream->file,
	};
}

void stream__deinit(struct stream *stream)
{
	block_pool__deinit(&stream->blocks);
	ZSTD_freeDStream(stream->zstd);
}

/* If @framer is full, moves the bytes that it has not split into records yet to a new block. */
static int make_room(struct stream *stream, struct framer *framer)
{
	size_t left = framer->end - framer->at;
	struct block *block;

	if (framer__room(framer))
		return 0;
	block = block_pool__open(&stream->blocks, LARGE_BLOCK);
	if (!block)
		return -ENOMEM;

	if (left)
		memcpy(block->data, framer->at, left);
	block_pool__close(&stream->blocks, framer->block);
	*framer = (struct framer){ block, (u8 *)block->data, (u8 *)block->data + left };
	return 0;
}

/* Returns how many bytes it added. */
static ssize_t read_more(struct stream *stream, bool may_wait)
{
	const struct input *input = stream->input;
	struct framer *file = &stream->file;
	size_t size;
	ssize_t n;

	if (!may_wait && !source__is_ready(&input->source))
		return -EAGAIN;
	if (make_room(stream, file))
		return -ENOMEM;

	size = min(framer__room(file), input->records_end - stream->read_offset);
	n = source__read(&input->source, file->end, size, stream->read_offset);
	if (n < 0)
		return n;

	file->end += n;
	stream->read_offset += n;
	return n;
}

static int end_with_damage(struct stream *stream, u64 offset, const char *problem)
{
	input__damaged(stream->input, offset, problem);
	stream->has_ended = true;
	stream->current->at = stream->current->end;
	return 0;
}

static int end_of_input(struct stream *stream, bool within_record)
{
	struct input *input = stream->input;

	/* A file with its features is whole, so it was the size of some record that was wrong. */
	if (within_record && !input->is_pipe && !input->is_cut &&
	    stream->read_offset == input->records_end)
		return end_with_damage(stream,
				       stream->read_offset - (stream->file.end - stream->file.at),
				       "record runs past the end of the data");

	input->is_cut |= within_record || stream->zstd_is_within_block ||
			 stream->unpacked.at != stream->unpacked.end;
	stream->has_ended = true;
	return 0;
}

/* perf's frames and records both run on from one compressed record into the next. */
static int unpack_more(struct stream *stream)
{
	struct framer *unpacked = &stream->unpacked;
	size_t result, taken = stream->packed.pos;
	ZSTD_outBuffer out;

	if (stream->zstd_is_drained) {
		stream->current = &stream->file;
		return 0;
	}
	if (make_room(stream, unpacked))
		return -ENOMEM;

	out = (ZSTD_outBuffer){ .dst = unpacked->end, .size = framer__room(unpacked) };
	result = ZSTD_decompressStream(stream->zstd, &out, &stream->packed);
	if (ZSTD_isError(result))
		return end_with_damage(stream, stream->packed_offset, ZSTD_getErrorName(result));

	if (out.pos || stream->packed.pos != taken)
		stream->zstd_is_within_block = result && result != ZSTD_BLOCK_HEADER_SIZE;

	unpacked->end += out.pos;
	stream->unpacked_size += out.pos;
	stream->zstd_is_drained = stream->packed.pos == stream->packed.size && out.pos < out.size;
	if (stream->unpacked_size > FREE_EXPANSION + stream->packed_size * MAX_EXPANSION)
		return end_with_damage(stream, stream->packed_offset,
				       "compressed data expands more than 4096 times");
	return 0;
}

int stream__unpack(struct stream *stream, const struct raw_record *record)
{
	struct cursor in = cursor__over(record->data, record->header.size, stream->swap);
	u64 offset = stream__offset(stream, record->data), size = in.size - RECORD_HEADER_SIZE;
	const void *bytes;

	if (stream->current != &stream->file)
		return end_with_damage(stream, offset, "compressed record is inside another");

	in.at = RECORD_HEADER_SIZE;
	if ((record->header.type == RECORD_COMPRESSED2 && !cursor__u64(&in, &size)) ||
	    !cursor__bytes(&in, size, &bytes))
		return end_with_damage(stream, offset, "compressed data runs past its record");

	stream->zstd = stream->zstd ?: ZSTD_createDStream();
	if (!stream->zstd)
		return -ENOMEM;

	stream->packed = (struct ZSTD_inBuffer_s){ .src = bytes, .size = size };
	stream->packed_offset = offset;
	stream->packed_size += size;
	stream->zstd_is_drained = !size;
	stream->current = &stream->unpacked;
	return 0;
}

static bool has_bad_size(const struct framer *framer, bool swap)
{
	return (size_t)(framer->end - framer->at) >= RECORD_HEADER_SIZE &&
	       record__header(framer->at, swap).size < RECORD_HEADER_SIZE;
}

static int get_more(struct stream *stream, bool may_wait)
{
	ssize_t n;

	if (has_bad_size(stream->current, stream->swap)) {
		/* After a crash, zeroes or half-written features follow the last record. */
		if (stream->input->is_cut)
			return end_of_input(stream, true);
		return end_with_damage(stream, stream__offset(stream, stream->current->at),
				       "record is shorter than its own header");
	}
	if (stream->current == &stream->unpacked)
		return unpack_more(stream);

	n = read_more(stream, may_wait);
	if (n)
		return n < 0 ? n : 0;
	return end_of_input(stream, stream->file.at != stream->file.end);
}

int stream__refill(struct stream *stream, bool may_wait, struct raw_record *record)
{
	while (!stream->has_ended) {
		int err = get_more(stream, may_wait);

		if (err)
			return err;
		if (framer__take(stream->current, stream->swap, record))
			return 1;
	}
	return 0;
}

void stream__put_back(struct stream *stream, const struct raw_record *record)
{
	stream->current->at -= record->header.size;
}

int stream__take_payload(struct stream *stream, u64 size, struct buf *to)
{
	struct framer *file = &stream->file;

	if (stream->current != file)
		return end_with_damage(stream, stream->packed_offset, "payload is compressed");

	for (;;) {
		size_t step = min(size, (size_t)(file->end - file->at));
		ssize_t n;

		if (to)
			buf__add(to, file->at, step);
		file->at += step;
		size -= step;
		if (!size || (to && to->err))
			return to ? to->err : 0;

		n = read_more(stream, true);
		if (n <= 0)
			return n ?: end_of_input(stream, true);
	}
}
