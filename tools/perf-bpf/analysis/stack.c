// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/stack.h"

void stack_table__init(struct stack_table *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(table->shards); i++)
		table->shards[i] = (struct stack_shard){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void stack_table__deinit(struct stack_table *table)
{
	for (size_t i = 0; i < ARRAY_SIZE(table->shards); i++) {
		hash_index__deinit(&table->shards[i].index);
		arena__deinit(&table->shards[i].arena);
	}
}

int stack_table__finish(struct stack_table *table, stack_list *stacks)
{
	for (size_t i = 0; i < ARRAY_SIZE(table->shards); i++) {
		struct hash_index *index = &table->shards[i].index;

		if (array__reserve(stacks, index->nr))
			return -ENOMEM;
		for (size_t slot = 0; index->slots && slot <= index->mask; slot++) {
			if (index->slots[slot].entry)
				stacks->items[stacks->nr++] = index->slots[slot].entry;
		}
		hash_index__deinit(index);
	}
	return 0;
}

static inline size_t callers_size(const struct stack_sample *sample)
{
	return (sample->key.depth - 1) * sizeof(u32);
}

static inline u64 hash_sample(const struct stack_sample *sample)
{
	u64 hash = hash_bytes(sample->leaf, &sample->key, sizeof(sample->key));

	if (sample->extra)
		hash = hash_bytes(hash, sample->extra, sample->extra_size);
	return sample->key.depth > 1 ? hash_bytes(hash, sample->callers, callers_size(sample)) :
				       hash;
}

static inline bool stands_for(const struct stack *stack, const struct stack_sample *sample)
{
	return stack->frames[0] == sample->leaf &&
	       !memcmp(&stack->key, &sample->key, sizeof(stack->key)) &&
	       !memcmp(stack->frames + 1, sample->callers, callers_size(sample)) &&
	       (!sample->extra || (!memcmp(stack->extra, sample->extra, sizeof(u32)) &&
				   !memcmp(stack->extra, sample->extra, sample->extra_size)));
}

static struct stack *find_or_add(struct stack_shard *shard, const struct stack_sample *sample,
				 u64 hash)
{
	struct stack *stack;

	hash_index__for_each(stack, &shard->index, hash) {
		if (stands_for(stack, sample))
			return stack;
	}

	stack = arena__alloc(&shard->arena, sizeof(*stack) + sample->key.depth * sizeof(u32));
	if (!stack)
		return NULL;

	stack->first = sample->when;
	stack->key = sample->key;
	stack->frames[0] = sample->leaf;
	memcpy(stack->frames + 1, sample->callers, callers_size(sample));
	if (sample->extra) {
		stack->extra = arena__copy(&shard->arena, sample->extra, sample->extra_size);
		if (!stack->extra)
			return NULL;
	}
	return hash_index__add(&shard->index, hash, stack) ? NULL : stack;
}

static void flush_slot(struct pending_cost *slot)
{
	struct stack *stack = slot->stack;
	u64 first;

	if (!stack)
		return;

	__atomic_fetch_add(&stack->cost.samples, slot->cost.samples, __ATOMIC_RELAXED);
	__atomic_fetch_add(&stack->cost.period, slot->cost.period, __ATOMIC_RELAXED);
	first = __atomic_load_n(&stack->first, __ATOMIC_RELAXED);
	while (slot->first < first &&
	       !__atomic_compare_exchange_n(&stack->first, &first, slot->first, true,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
	slot->stack = NULL;
}

int stack_counter__add(struct stack_counter *counter, struct stack_table *table,
		       const struct stack_sample *sample)
{
	u64 hash = hash_sample(sample);
	struct pending_cost *slot = &counter->slots[hash % ARRAY_SIZE(counter->slots)];

	if (!slot->stack || slot->hash != hash || !stands_for(slot->stack, sample)) {
		struct stack_shard *shard = &table->shards[hash >> (64 - STACK_SHARD_BITS)];

		flush_slot(slot);
		pthread_mutex_lock(&shard->lock);
		*slot = (struct pending_cost){ hash, find_or_add(shard, sample, hash),
					       .first = U64_MAX };
		pthread_mutex_unlock(&shard->lock);
		if (!slot->stack)
			return -ENOMEM;
	}

	cost__add(&slot->cost, (struct cost){ 1, sample->period });
	slot->first = min(slot->first, sample->when);
	return 0;
}

void stack_counter__flush(struct stack_counter *counter)
{
	for (size_t i = 0; i < ARRAY_SIZE(counter->slots); i++)
		flush_slot(&counter->slots[i]);
}
