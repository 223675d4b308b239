/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The memory that records lie in. Blocks are used again as soon as can be, because a page fault
 * costs more than copying the page does.
 *
 * A block is open while it is being filled. Once it is closed, the pool holds it until all of its
 * records have been handed on in a batch. That batch then has it, and gives it back.
 */
#ifndef PERF_BPF_DATA_BLOCK_H
#define PERF_BPF_DATA_BLOCK_H

#include "base/arena.h"

#define SMALL_BLOCK (32 * KiB)
#define LARGE_BLOCK (255 * KiB) /* eight fit in a huge page */

struct block {
	struct block *next;
	size_t size;
	bool is_used; /* something points into it */
	u64 until; /* the time of its latest record that waits to be sorted, or 0 */
	u64 data[];
};

/* When zeroed, it is empty. */
struct block_pool {
	struct block *held, *spare_small, *spare_large;
	size_t held_bytes;
	struct arena arena;
};

/* Frees all of its blocks, whoever has them. */
void block_pool__deinit(struct block_pool *pool);

/* An open block with room for @size bytes, which is at most LARGE_BLOCK. NULL if out of memory. */
struct block *block_pool__open(struct block_pool *pool, size_t size);

/* @block may be NULL. */
void block_pool__close(struct block_pool *pool, struct block *block);

/* Moves the blocks whose records are all from @time or earlier to the list @to. */
void block_pool__hand_on(struct block_pool *pool, u64 time, struct block **to);

/* Leaves @list empty. */
void block_pool__take_back(struct block_pool *pool, struct block **list);

#endif
