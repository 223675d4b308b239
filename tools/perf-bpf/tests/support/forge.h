/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes recordings for tests, in every form that perf does. It shares no code with the product's
 * writer, so that a mistake there cannot hide the same mistake in the reader. It aborts on failure.
 */
#ifndef PERF_BPF_TESTS_SUPPORT_FORGE_H
#define PERF_BPF_TESTS_SUPPORT_FORGE_H

#include "base/array.h"
#include "base/buf.h"
#include "format/abi.h"

#define FORGE_KERNEL_PID U32_MAX
#define FORGE_SAMPLE_TYPE                                                               \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* When zeroed, it is a plain little-endian file. */
struct forge_form {
	bool is_big_endian;
	bool is_pipe;
	u32 attr_size; /* 0 for 128 */
	u32 packing; /* 0, RECORD_COMPRESSED or RECORD_COMPRESSED2 */
	u32 packed_size; /* the most in one such record; 0 for 4096 */
	bool has_old_magic; /* "PERFFILE", which needs no feature */
	bool has_short_header; /* without the bitmap of features */
	bool has_old_build_ids; /* without a pid or a size */
	bool has_32_bit_longs; /* in the bitmap of features */
};

/* Set @form and leave the rest zero. */
struct forge {
	struct forge_form form;
	ARRAY(struct perf_event_attr) events;
	struct buf records;
	struct buf features[FEATURE_BITS];
	bool has_feature[FEATURE_BITS];

	u64 now; /* each record that has a time takes this one, and adds 1 */
	struct buf *to; /* the feature being written, or NULL for the records */
	size_t record_start;

	/* forge__finish() fills these in. */
	struct buf bytes;
	size_t records_offset;
};

void forge__deinit(struct forge *forge);
#define __autoforge __cleanup(forge__deinit)

/* The bytes of a record or feature, in the recording's order. */
void forge__number(struct forge *forge, u64 value, int size);
void forge__bytes(struct forge *forge, const void *data, size_t size);
void forge__string(struct forge *forge, const char *text); /* padded to 8 bytes */
#define forge__u16(forge, value) forge__number(forge, value, 2)
#define forge__u32(forge, value) forge__number(forge, value, 4)
#define forge__u64(forge, value) forge__number(forge, value, 8)

void forge__begin(struct forge *forge, u32 type, u16 misc);
void forge__end(struct forge *forge);

/* What follows goes into this feature, until the next record. */
void forge__feature(struct forge *forge, u32 bit);

/* Returns the event's index. Its one id is forge__id() of that. */
u32 forge__event(struct forge *forge, struct perf_event_attr attr);

static inline u64 forge__id(u32 event)
{
	return 100 + event;
}

void forge__finish(struct forge *forge);
void forge__save(struct forge *forge, const char *path);
void save_bytes(const char *path, const void *data, size_t size);

/* Whole records and features, from forge-records.c. A thread's tid is its pid. */
struct forged_words {
	const u64 *at;
	size_t nr;
};

#define WORDS(...) \
	((struct forged_words){ (const u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }) / 8 })

struct forged_sample {
	u32 event, pid, cpu;
	u64 ip; /* the kernel's if its top bit is set */
	u64 period; /* 0 for 1 */
	struct forged_words counters; /* all the words of PERF_SAMPLE_READ */
	struct forged_words chain, regs, stack;
	struct forged_words branches; /* from, to and flags of each */
};

/* A cpu-clock event with FORGE_SAMPLE_TYPE and @more. */
struct perf_event_attr forged_attr(u64 more);

void forge__sample(struct forge *forge, struct forged_sample sample);
void forge__sample_id(struct forge *forge, u32 pid);
void forge__comm(struct forge *forge, u32 pid, const char *name);
void forge__fork(struct forge *forge, u32 pid, u32 parent);
void forge__mmap(struct forge *forge, u32 pid, u64 start, u64 len, u64 pgoff, const char *path);
void forge__ksymbol(struct forge *forge, u64 addr, u32 len, u16 flags, const char *name);
void forge__prog_load(struct forge *forge, u32 id, u64 tag);
void forge__deferred(struct forge *forge, u32 pid, u64 cookie, struct forged_words chain);
void forge__round(struct forge *forge);
void forge__note(struct forge *forge, u16 kind, const void *data, size_t size);
void forge__string_feature(struct forge *forge, u32 bit, const char *text);
void forge__build_id(struct forge *forge, const char *path, const char *hex);

#endif
