// SPDX-License-Identifier: GPL-2.0-only
#include "data/backlog.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"

void backlog__init(struct backlog *backlog, struct stream *stream)
{
	*backlog = (struct backlog){ stream, .temporary_fd = -1 };
}

static void chunk__delete(struct chunk *chunk)
{
	free(chunk->bytes);
	free(chunk);
}

void backlog__deinit(struct backlog *backlog)
{
	if (!backlog->stream)
		return;

	array__for_each(item, &backlog->chunks)
		chunk__delete(item->data);
	array__deinit(&backlog->chunks);
	buf__deinit(&backlog->last_copy);
	close_fd(&backlog->temporary_fd);
	*backlog = (struct backlog){};
}

/* What it takes in the temporary file. Only whole pages can be given back. */
static u64 chunk__footprint(const struct chunk *chunk)
{
	return round_up((u64)chunk->size, (u64)getpagesize());
}

/* A full or read-only TMPDIR costs memory, but does not stop the command. */
static int store_copy(struct backlog *backlog, struct chunk *chunk)
{
	const void *bytes = backlog->last_copy.data;

	if (backlog->last_copy.err)
		return backlog->last_copy.err;
	backlog->last_copy.len = 0;

	if (backlog->temporary_fd < 0)
		backlog->temporary_fd = file__open_temporary();
	if (!file__pwrite_all(backlog->temporary_fd, bytes, chunk->size, backlog->temporary_size)) {
		chunk->offset = backlog->temporary_size;
		backlog->temporary_size += chunk__footprint(chunk);
		return 0;
	}

	chunk->bytes = malloc(chunk->size);
	if (!chunk->bytes)
		return -ENOMEM;
	memcpy(chunk->bytes, bytes, chunk->size);
	return 0;
}

int backlog__end_chunk(struct backlog *backlog)
{
	struct chunk *chunk;
	int err;

	if (!backlog->last.size)
		return 0;
	chunk = malloc(sizeof(*chunk));
	if (!chunk)
		return -ENOMEM;

	*chunk = backlog->last;
	backlog->last = (struct chunk){};
	if (chunk->is_copy)
		backlog->size_of_copies += chunk__footprint(chunk);
	else
		backlog->left_in_source += chunk->size;

	err = chunk->is_copy ? store_copy(backlog, chunk) : 0;
	err = err   ?:
		      heap__push(&backlog->chunks,
				 (struct heap_item){ backlog->last_time, chunk->first_serial,
						     chunk });
	if (err)
		chunk__delete(chunk);
	return err;
}

int backlog__add(struct backlog *backlog, const struct record_run *run)
{
	bool is_copy = !stream__can_reread(backlog->stream);
	u64 offset = stream__offset(backlog->stream, run->data);
	struct chunk *last = &backlog->last;

	if (!last->size || run->size > backlog__room(backlog) ||
	    last->first_serial + last->nr_records != run->first_serial ||
	    last->is_copy != is_copy || (!is_copy && last->offset + last->size != offset)) {
		int err = backlog__end_chunk(backlog);

		if (err)
			return err;
		*last = (struct chunk){ offset, .first_serial = run->first_serial,
					.is_copy = is_copy };
		backlog->last_time = U64_MAX;
	}

	if (is_copy)
		buf__add(&backlog->last_copy, run->data, run->size);
	last->size += run->size;
	last->nr_records += run->nr;
	backlog->last_time = min(backlog->last_time, run->oldest);
	return 0;
}

static int read_chunk(const struct backlog *backlog, const struct chunk *chunk, void *to)
{
	ssize_t n;

	if (chunk->bytes) {
		memcpy(to, chunk->bytes, chunk->size);
		return 0;
	}
	if (!chunk->is_copy) {
		n = source__read_full(&backlog->stream->input->source, to, chunk->size,
				      chunk->offset);
		return min(n, 0);
	}

	n = file__pread_full(backlog->temporary_fd, to, chunk->size, chunk->offset);
	if (n != chunk->size)
		return pr_fail(-EIO, "cannot read back a temporary file in %s; set TMPDIR",
			       file__temporary_folder());

	/* A pipe may flow for ever. Where this is not supported, the file only stays larger. */
	fallocate(backlog->temporary_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, chunk->offset,
		  chunk__footprint(chunk));
	return 0;
}

/* Small chunks share a block, so that a file made of them cannot take many times its size. */
static int make_room(struct backlog *backlog, size_t size)
{
	struct block_pool *pool = &backlog->stream->blocks;
	struct block *block;

	backlog->loaded.at = backlog->loaded.end;
	if (framer__room(&backlog->loaded) >= size)
		return 0;

	block = block_pool__open(pool, size);
	if (!block)
		return -ENOMEM;
	block_pool__close(pool, backlog->loaded.block);
	backlog->loaded = (struct framer){ block, (u8 *)block->data, (u8 *)block->data };
	return 0;
}

int backlog__load(struct backlog *backlog, u32 *serial)
{
	struct chunk *chunk = backlog->chunks.items[0].data;
	int size = chunk->size;
	int err = make_room(backlog, size) ?: read_chunk(backlog, chunk, backlog->loaded.end);

	if (err)
		return err;

	backlog->loaded.end += size;
	if (chunk->is_copy)
		backlog->size_of_copies -= chunk__footprint(chunk);
	else
		backlog->left_in_source -= size;
	*serial = chunk->first_serial;
	heap__remove_first(&backlog->chunks);
	chunk__delete(chunk);
	return size;
}
