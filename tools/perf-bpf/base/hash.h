/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hash table from 64-bit hashes to pointers. It does not know the keys: the caller walks the
 * entries with a hash and compares them. That keeps the comparison inline, and lets the entries
 * live anywhere.
 */
#ifndef PERF_BPF_BASE_HASH_H
#define PERF_BPF_BASE_HASH_H

#include "base/bytes.h"

static inline u64 hash_mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static inline u64 hash_u64(u64 value)
{
	return hash_mix(hash_mix(0, value), 0);
}

static inline u64 hash_pointer(const void *pointer)
{
	return hash_u64((uintptr_t)pointer);
}

static inline u64 hash_bytes(u64 seed, const void *data, size_t size)
{
	u64 even = hash_mix(seed, size), odd = ~seed, tail = 0;
	const u8 *at = data;

	/* Two independent chains, so that the CPU can overlap their multiplications. */
	for (; size >= 16; at += 16, size -= 16) {
		even = hash_mix(even, load_u64(at, false));
		odd = hash_mix(odd, load_u64(at + 8, false));
	}
	if (size >= 8) {
		even = hash_mix(even, load_u64(at, false));
		at += 8;
		size -= 8;
	}
	while (size--)
		tail = tail << 8 | *at++;
	return hash_mix(hash_mix(even, hash_mix(odd, tail) * 3), 0);
}

static inline u64 hash_string(const char *text)
{
	return hash_bytes(0, text, strlen(text));
}

struct hash_slot {
	u64 hash;
	void *entry;
};

/* When zeroed, it is empty. */
struct hash_index {
	struct hash_slot *slots;
	size_t mask;
	size_t nr;
};

void hash_index__deinit(struct hash_index *index);
int hash_index__add(struct hash_index *index, u64 hash, void *entry);
void hash_index__remove(struct hash_index *index, u64 hash, const void *entry);

static inline void *hash_index__next(const struct hash_index *index, u64 hash, size_t *probe)
{
	if (!index->slots)
		return NULL;

	for (;;) {
		const struct hash_slot *slot = &index->slots[(hash + (*probe)++) & index->mask];

		if (!slot->entry || slot->hash == hash)
			return slot->entry;
	}
}

/* The state of hash_index__for_each(). */
struct hash_lookup {
	const struct hash_index *index;
	u64 hash;
	size_t probe;
};

/* Sets the variable @entry to each pointer that was added @with_hash, and to NULL after the last. */
#define hash_index__for_each(entry, in_index, with_hash)                \
	for (struct hash_lookup lookup__ = { (in_index), (with_hash) }; \
	     ((entry) = hash_index__next(lookup__.index, lookup__.hash, &lookup__.probe));)

/* The first entry with this hash, for keys that are equal whenever their hashes are. */
static inline void *hash_index__first(const struct hash_index *index, u64 hash)
{
	size_t probe = 0;

	return hash_index__next(index, hash, &probe);
}

static inline void hash_index__prefetch(const struct hash_index *index, u64 hash)
{
	if (index->slots)
		prefetch(&index->slots[hash & index->mask]);
}

/* hash_u64() is one-to-one, so an index of integers needs no comparison at all. */
static inline void *hash_index__find_u64(const struct hash_index *index, u64 key)
{
	return hash_index__first(index, hash_u64(key));
}

static inline int hash_index__add_u64(struct hash_index *index, u64 key, void *entry)
{
	return hash_index__add(index, hash_u64(key), entry);
}

#endif
