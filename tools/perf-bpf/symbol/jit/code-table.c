// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions overlap, and keep coming while a pipe is read, so they are hashed rather than sorted. Each
 * goes by its start into a bucket that is at least as wide as it is. An address can then only be in
 * a function of its own bucket or the one before, for each of a few widths.
 */
#include "symbol/jit/code-table.h"

#define MIN_SHIFT 10
#define SHIFT_STEP 3
#define MAX_SHIFT 31

/* Bounds a look-up in a bucket that a crafted file has filled. */
#define MAX_STEPS 65536

const struct jit_function unknown_jit_function = {};

/* Most functions come at the same time as the one before, and then need no entry in a history. */
struct bucket {
	const struct jit_function *newest;
	u64 since; /* the earliest that it can have come */
	const struct history *before; /* which was the newest until then */
};

void code_table__deinit(struct code_table *table)
{
	hash_index__deinit(&table->buckets);
}

static u64 bucket_key(u64 addr, u32 shift)
{
	return addr >> shift << 5 | shift;
}

int code_table__add(struct code_table *table, struct arena *arena,
		    const struct jit_function *function)
{
	struct jit_function *copy;
	struct bucket *bucket;
	u32 shift = MIN_SHIFT;

	if (!function->size || function->size > BIT(MAX_SHIFT))
		return 0;
	while (function->size > BIT(shift))
		shift += SHIFT_STEP;

	bucket = hash_index__find_u64(&table->buckets, bucket_key(function->start, shift));
	if (!bucket) {
		bucket = arena__alloc(arena, sizeof(*bucket));
		if (!bucket || hash_index__add_u64(&table->buckets,
						   bucket_key(function->start, shift), bucket))
			return -ENOMEM;
	}

	if (bucket->newest && function->earliest > bucket->since &&
	    history__push(&bucket->before, arena, bucket->newest, bucket->since))
		return -ENOMEM;
	copy = arena__copy(arena, function, sizeof(*function));
	if (!copy)
		return -ENOMEM;

	copy->number = ++table->nr;
	copy->older = bucket->newest;
	bucket->newest = copy;
	bucket->since = max(bucket->since, function->earliest);
	table->bucket_sizes |= BIT(shift);
	return 0;
}

static const struct jit_function *bucket__at(const struct bucket *bucket, u64 time,
					     struct span *valid)
{
	if (time >= bucket->since) {
		valid->from = max(valid->from, bucket->since);
		return bucket->newest;
	}
	valid->until = min(valid->until, bucket->since);
	return history__at(bucket->before, time, valid);
}

/* Steps through the functions over an address that may have come by some time, newest first. */
struct walk {
	u64 addr;
	const struct jit_function *next[2 * ((MAX_SHIFT - MIN_SHIFT) / SHIFT_STEP + 1)];
	u32 nr_buckets, nr_steps;
};

static struct walk walk__begin(const struct code_table *table, u64 addr, u64 time,
			       struct span *valid)
{
	struct walk walk = { addr };

	for (u32 shift = MIN_SHIFT; shift <= MAX_SHIFT; shift += SHIFT_STEP) {
		for (u64 back = 0; back < 2 && (table->bucket_sizes & BIT(shift)); back++) {
			const struct bucket *bucket =
				hash_index__find_u64(&table->buckets,
						     bucket_key(addr - (back << shift), shift));

			if (bucket)
				walk.next[walk.nr_buckets++] = bucket__at(bucket, time, valid);
		}
	}
	return walk;
}

static const struct jit_function *walk__next(struct walk *walk)
{
	while (walk->nr_steps++ < MAX_STEPS) {
		const struct jit_function **newest = NULL, *function;

		for (u32 i = 0; i < walk->nr_buckets; i++) {
			if (walk->next[i] && (!newest || walk->next[i]->number > (*newest)->number))
				newest = &walk->next[i];
		}
		if (!newest)
			return NULL;

		function = *newest;
		*newest = function->older;
		if (walk->addr - function->start < function->size)
			return function;
	}
	return &unknown_jit_function;
}

bool jit_function__is_like(const struct jit_function *a, const struct jit_function *b)
{
	return a->start == b->start && a->size == b->size && a->name && b->name &&
	       streq(a->name, b->name);
}

const struct jit_function *code_table__at(const struct code_table *table, u64 addr, u64 time,
					  struct span *valid)
{
	struct walk walk = walk__begin(table, addr, time, valid);
	const struct jit_function *found = NULL, *function;

	if (table->has_end && time >= table->end) {
		valid->from = max(valid->from, table->end);
		return &unknown_jit_function;
	}
	if (table->has_end)
		valid->until = min(valid->until, table->end);

	/* Back to the last one that had surely come. */
	while ((function = walk__next(&walk))) {
		bool has_come = function->latest <= time;

		if (has_come)
			valid->from = max(valid->from, function->latest);
		else
			valid->until = min(valid->until, function->latest);

		if (function == &unknown_jit_function ||
		    (found && function->name && !jit_function__is_like(found, function)))
			return &unknown_jit_function;
		if (!found && function->name)
			found = function;
		if (has_come)
			return found ?: &unknown_jit_function;
	}
	return found;
}

const struct jit_function *code_table__only(const struct code_table *table, u64 addr)
{
	struct walk walk = walk__begin(table, addr, U64_MAX, &ALL_TIME);
	const struct jit_function *found = NULL, *function;

	while ((function = walk__next(&walk))) {
		if (function == &unknown_jit_function ||
		    (found && function->name && !jit_function__is_like(found, function)))
			return &unknown_jit_function;
		if (!found && function->name)
			found = function;
	}
	return found;
}

const struct jit_function *code_table__newest(const struct code_table *table, u64 addr)
{
	struct walk walk = walk__begin(table, addr, U64_MAX, &ALL_TIME);

	return walk__next(&walk);
}
