// SPDX-License-Identifier: GPL-2.0-only
#include "data/block.h"

static void push(struct block **list, struct block *block)
{
	block->next = *list;
	*list = block;
}

static struct block *pop(struct block **list)
{
	struct block *block = *list;

	if (block)
		*list = block->next;
	return block;
}

void block_pool__deinit(struct block_pool *pool)
{
	arena__deinit(&pool->arena);
	*pool = (struct block_pool){};
}

static struct block **spares_for(struct block_pool *pool, size_t size)
{
	return size <= SMALL_BLOCK ? &pool->spare_small : &pool->spare_large;
}

struct block *block_pool__open(struct block_pool *pool, size_t size)
{
	struct block *block = pop(spares_for(pool, size));

	size = size <= SMALL_BLOCK ? SMALL_BLOCK : LARGE_BLOCK;
	block = block ?: arena__alloc(&pool->arena, sizeof(*block) + size);
	if (block)
		*block = (struct block){ .size = size };
	return block;
}

void block_pool__close(struct block_pool *pool, struct block *block)
{
	if (!block)
		return;
	push(block->is_used ? &pool->held : spares_for(pool, block->size), block);
	pool->held_bytes += block->is_used ? block->size : 0;
}

void block_pool__hand_on(struct block_pool *pool, u64 time, struct block **to)
{
	for (struct block **link = &pool->held; *link;) {
		if ((*link)->until > time) {
			link = &(*link)->next;
			continue;
		}
		pool->held_bytes -= (*link)->size;
		push(to, pop(link));
	}
}

void block_pool__take_back(struct block_pool *pool, struct block **list)
{
	for (struct block *block; (block = pop(list));)
		push(spares_for(pool, block->size), block);
}
