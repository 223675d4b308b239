// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "base/parse.h"
#include "tests/support/forge.h"

#define NOTE_PART_SIZE 4096

struct perf_event_attr forged_attr(u64 more)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1,
		.sample_type = FORGE_SAMPLE_TYPE | more,
		.sample_id_all = 1,
	};
}

/* Writes @value if @type has @bit. */
static void field(struct forge *forge, u64 type, u64 bit, u64 value)
{
	if (type & bit)
		forge__u64(forge, value);
}

static void pair(struct forge *forge, u64 type, u64 bit, u32 first, u32 second)
{
	if (!(type & bit))
		return;
	forge__u32(forge, first);
	forge__u32(forge, second);
}

static void words(struct forge *forge, struct forged_words all)
{
	for (size_t i = 0; i < all.nr; i++)
		forge__u64(forge, all.at[i]);
}

static void user_state(struct forge *forge, u64 type, const struct forged_sample *sample)
{
	field(forge, type, PERF_SAMPLE_REGS_USER, sample->regs.nr ? PERF_SAMPLE_REGS_ABI_64 : 0);
	words(forge, sample->regs);
	field(forge, type, PERF_SAMPLE_STACK_USER, 8 * sample->stack.nr);
	words(forge, sample->stack);
	if (sample->stack.nr)
		forge__u64(forge, 8 * sample->stack.nr);
}

void forge__sample(struct forge *forge, struct forged_sample sample)
{
	u64 type = forge->events.items[sample.event].sample_type, id = forge__id(sample.event);

	forge__begin(forge, PERF_RECORD_SAMPLE,
		     sample.ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	field(forge, type, PERF_SAMPLE_IDENTIFIER, id);
	field(forge, type, PERF_SAMPLE_IP, sample.ip);
	pair(forge, type, PERF_SAMPLE_TID, sample.pid, sample.pid);
	field(forge, type, PERF_SAMPLE_TIME, ++forge->now);
	field(forge, type, PERF_SAMPLE_ADDR, 0);
	field(forge, type, PERF_SAMPLE_ID, id);
	field(forge, type, PERF_SAMPLE_STREAM_ID, id);
	pair(forge, type, PERF_SAMPLE_CPU, sample.cpu, 0);
	field(forge, type, PERF_SAMPLE_PERIOD, sample.period ?: 1);
	words(forge, sample.counters);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		forge__u64(forge, sample.chain.nr);
		words(forge, sample.chain);
	}
	field(forge, type, PERF_SAMPLE_BRANCH_STACK, sample.branches.nr / 3);
	words(forge, sample.branches);
	user_state(forge, type, &sample);
	forge__end(forge);
}

void forge__sample_id(struct forge *forge, u32 pid)
{
	const struct perf_event_attr *attr = &forge->events.items[0];
	u64 type = attr->sample_id_all ? attr->sample_type : 0;

	pair(forge, type, PERF_SAMPLE_TID, pid, pid);
	field(forge, type, PERF_SAMPLE_TIME, ++forge->now);
	field(forge, type, PERF_SAMPLE_ID, forge__id(0));
	field(forge, type, PERF_SAMPLE_STREAM_ID, forge__id(0));
	pair(forge, type, PERF_SAMPLE_CPU, 0, 0);
	field(forge, type, PERF_SAMPLE_IDENTIFIER, forge__id(0));
}

static void end_sideband(struct forge *forge, u32 pid)
{
	forge__sample_id(forge, pid);
	forge__end(forge);
}

void forge__comm(struct forge *forge, u32 pid, const char *name)
{
	forge__begin(forge, PERF_RECORD_COMM, 0);
	forge__u32(forge, pid);
	forge__u32(forge, pid);
	forge__string(forge, name);
	end_sideband(forge, pid);
}

void forge__fork(struct forge *forge, u32 pid, u32 parent)
{
	forge__begin(forge, PERF_RECORD_FORK, 0);
	for (int i = 0; i < 2; i++) {
		forge__u32(forge, pid);
		forge__u32(forge, parent);
	}
	forge__u64(forge, forge->now + 1);
	end_sideband(forge, parent);
}

void forge__mmap(struct forge *forge, u32 pid, u64 start, u64 len, u64 pgoff, const char *path)
{
	bool is_kernel = pid == FORGE_KERNEL_PID;

	forge__begin(forge, is_kernel ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2,
		     is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	forge__u32(forge, pid);
	forge__u32(forge, is_kernel ? 0 : pid);
	words(forge, WORDS(start, len, pgoff));
	if (!is_kernel) {
		words(forge, WORDS(0, 0, 0));
		forge__u32(forge, PROT_READ | PROT_EXEC);
		forge__u32(forge, MAP_PRIVATE);
	}
	forge__string(forge, path);
	end_sideband(forge, pid);
}

void forge__ksymbol(struct forge *forge, u64 addr, u32 len, u16 flags, const char *name)
{
	forge__begin(forge, PERF_RECORD_KSYMBOL, 0);
	forge__u64(forge, addr);
	forge__u32(forge, len);
	forge__u16(forge, PERF_RECORD_KSYMBOL_TYPE_BPF);
	forge__u16(forge, flags);
	forge__string(forge, name);
	end_sideband(forge, 1);
}

void forge__prog_load(struct forge *forge, u32 id, u64 tag)
{
	forge__begin(forge, PERF_RECORD_BPF_EVENT, 0);
	forge__u16(forge, PERF_BPF_EVENT_PROG_LOAD);
	forge__u16(forge, 0);
	forge__u32(forge, id);
	for (int shift = 56; shift >= 0; shift -= 8)
		forge__number(forge, tag >> shift, 1);
	end_sideband(forge, 1);
}

void forge__deferred(struct forge *forge, u32 pid, u64 cookie, struct forged_words chain)
{
	forge__begin(forge, RECORD_CALLCHAIN_DEFERRED, PERF_RECORD_MISC_USER);
	words(forge, WORDS(cookie, chain.nr));
	words(forge, chain);
	end_sideband(forge, pid);
}

void forge__round(struct forge *forge)
{
	forge__begin(forge, RECORD_FINISHED_ROUND, 0);
	forge__end(forge);
}

void forge__note(struct forge *forge, u16 kind, const void *data, size_t size)
{
	for (size_t at = 0, part; at < size; at += part) {
		part = min(size - at, NOTE_PART_SIZE);
		forge__begin(forge, RECORD_EVENT_TYPE, 0);
		forge__bytes(forge, "perf-bpf", 8);
		forge__u16(forge, 1);
		forge__u16(forge, kind);
		forge__u32(forge, size);
		forge__u32(forge, at);
		forge__u32(forge, part);
		forge__bytes(forge, (const u8 *)data + at, part);
		forge__number(forge, 0, -part % 8);
		forge__end(forge);
	}
}

void forge__string_feature(struct forge *forge, u32 bit, const char *text)
{
	forge__feature(forge, bit);
	forge__u32(forge, round_up(strlen(text) + 1, 8));
	forge__string(forge, text);
}

void forge__build_id(struct forge *forge, const char *path, const char *hex)
{
	u8 id[24] = { [BUILD_ID_MAX] = min(strlen(hex) / 2, BUILD_ID_MAX) };
	bool is_kernel = starts_with(path, "[kernel") || strstr(path, ".ko");
	u16 cpumode = is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	u64 byte;

	for (size_t i = 0; i < id[BUILD_ID_MAX]; i++) {
		scan_hex(hex + 2 * i, hex + 2 * i + 2, &byte);
		id[i] = byte;
	}

	forge__feature(forge, FEATURE_BUILD_ID);
	forge__u32(forge, RECORD_BUILD_ID);
	if (forge->form.has_old_build_ids) {
		id[BUILD_ID_MAX] = 0;
		forge__u16(forge, cpumode);
		forge__u16(forge, 8 + sizeof(id) + round_up(strlen(path) + 1, 8));
	} else {
		forge__u16(forge, BIT(15) | cpumode);
		forge__u16(forge, 12 + sizeof(id) + round_up(strlen(path) + 1, 8));
		forge__u32(forge, U32_MAX);
	}
	forge__bytes(forge, id, sizeof(id));
	forge__string(forge, path);
}
