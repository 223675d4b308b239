/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack stands for all samples that nothing in a profile tells apart. */
#ifndef PERF_BPF_ANALYSIS_STACK_H
#define PERF_BPF_ANALYSIS_STACK_H

#include <pthread.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/hash.h"

struct cost {
	u64 samples;
	u64 period;
};

static inline void cost__add(struct cost *sum, struct cost more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

/* Compared as bytes, so it has no padding. */
struct memory_access {
	u64 addr;
	u64 data_src;
	u64 weight;
	u64 phys_addr;
	u32 frame; /* of the data's address */
	u16 insn_latency;
	u16 pipeline_latency;
};

struct payload {
	u32 size;
	u8 raw[];
};

/* Compared as bytes too. What the profile does not keep apart is NULL, NO_PID or NO_CPU. */
struct stack_key {
	const char *comm; /* interned */
	u32 pid, tid, cpu;
	u16 event; /* its index */
	u16 depth : 15; /* of @frames; at least 1 */
	u16 chain_start : 1; /* 1 if the recorded chain does not begin with the sampled address */
};

struct stack {
	struct cost cost;
	u64 first; /* when it was first sampled */
	union { /* if the profile has either */
		const struct memory_access *access;
		const struct payload *payload;
		const void *extra;
	};
	struct stack_key key;
	u32 frames[]; /* ids: the sampled address, and then its callers */
};

typedef ARRAY(struct stack *) stack_list;

#define STACK_SHARD_BITS 5

/* Shared by all threads. */
struct stack_table {
	struct stack_shard {
		pthread_mutex_t lock;
		struct hash_index index;
		struct arena arena;
	} shards[BIT(STACK_SHARD_BITS)];
};

void stack_table__init(struct stack_table *table);
void stack_table__deinit(struct stack_table *table);

/* Ends all counting, and lists the stacks in no order. They live as long as @table. */
int stack_table__finish(struct stack_table *table, stack_list *stacks);

#define STACK_COUNTER_BITS 11

/* One thread's counts for the stacks that it saw last. All zeroes is empty. */
struct stack_counter {
	struct pending_cost {
		u64 hash;
		struct stack *stack;
		struct cost cost;
		u64 first;
	} slots[BIT(STACK_COUNTER_BITS)];
};

struct stack_sample {
	struct stack_key key;
	const void
		*extra; /* of one type for all samples, and its size follows from its first bytes */
	u32 extra_size;
	u32 leaf;
	const u32 *callers; /* one fewer than key.depth */
	u64 period;
	u64 when;
};

int stack_counter__add(struct stack_counter *counter, struct stack_table *table,
		       const struct stack_sample *sample);

/* Hands its counts to the stacks. */
void stack_counter__flush(struct stack_counter *counter);

#endif
