/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses PERF_RECORD_SAMPLE. The result points into the record, and nothing is copied. */
#ifndef PERF_BPF_FORMAT_SAMPLE_H
#define PERF_BPF_FORMAT_SAMPLE_H

#include "format/event.h"

#define NO_PID U32_MAX
#define NO_CPU U32_MAX
#define WORDS_PER_BRANCH 3

/* The program counter's bit in attr.sample_regs_user. */
#define X86_PC_REGISTER BIT(8)
#define ARM64_PC_REGISTER BIT(32)

/* 64-bit words inside a record, still in the file's byte order. */
struct words {
	const void *data;
	u32 nr;
	bool swap;
};

static inline u64 words__at(struct words words, size_t i)
{
	return load_u64((const u8 *)words.data + i * sizeof(u64), words.swap);
}

/* Points into its record, and lives no longer. */
struct sample {
	const struct event *event;
	u16 misc;
	u32 pid, tid, cpu;
	u64 ip, time, addr, period;
	struct words counters; /* see sample__counter() */
	struct words chain;

	/* The rest is set only if the event has any of it: see sample__has_extras(). */
	struct sample_extras {
		const void *raw;
		u32 raw_size;
		struct words branches; /* from, to and flags for each */
		u64 regs_abi;
		struct words regs; /* one for each bit of attr.sample_regs_user */
		u64 intr_regs_abi;
		struct words intr_regs; /* likewise for attr.sample_regs_intr */
		const void *stack;
		u64 stack_size; /* the part that the kernel filled */
		u64 weight, data_src, phys_addr, cgroup;
		u64 data_page_size, code_page_size;
		u16 insn_latency, pipeline_latency;
	} extras;
};

static inline bool sample__has_extras(const struct sample *sample)
{
	return event__has(sample->event,
			  PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
				  PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT_TYPE |
				  PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
				  PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
				  PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_REGS_INTR);
}

static inline u16 sample__cpumode(const struct sample *sample)
{
	return sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* False if the record is too short for what the event says it holds. */
bool sample__parse(struct sample *sample, const struct event *event, const u8 *record, size_t size);

struct counter {
	u64 id;
	u64 value;
};

/* The values of PERF_SAMPLE_READ, one for each member of the group. False after the last. */
bool sample__counter(const struct sample *sample, u32 index, struct counter *counter);

#endif
