// SPDX-License-Identifier: GPL-2.0-only
#include "format/record.h"

/* clang-format off */
#define KERNEL_TYPE(name) \
	[PERF_RECORD_##name] = #name
#define OTHER_TYPE(name) \
	[RECORD_##name] = #name
/* clang-format on */

static const char *const type_names[NR_RECORD_TYPES] = {
	KERNEL_TYPE(MMAP),
	KERNEL_TYPE(LOST),
	KERNEL_TYPE(COMM),
	KERNEL_TYPE(EXIT),
	KERNEL_TYPE(THROTTLE),
	KERNEL_TYPE(UNTHROTTLE),
	KERNEL_TYPE(FORK),
	KERNEL_TYPE(READ),
	KERNEL_TYPE(SAMPLE),
	KERNEL_TYPE(MMAP2),
	KERNEL_TYPE(AUX),
	KERNEL_TYPE(ITRACE_START),
	KERNEL_TYPE(LOST_SAMPLES),
	KERNEL_TYPE(SWITCH),
	KERNEL_TYPE(SWITCH_CPU_WIDE),
	KERNEL_TYPE(NAMESPACES),
	KERNEL_TYPE(KSYMBOL),
	KERNEL_TYPE(BPF_EVENT),
	KERNEL_TYPE(CGROUP),
	KERNEL_TYPE(TEXT_POKE),
	KERNEL_TYPE(AUX_OUTPUT_HW_ID),
	OTHER_TYPE(CALLCHAIN_DEFERRED),
	OTHER_TYPE(ATTR),
	OTHER_TYPE(EVENT_TYPE),
	OTHER_TYPE(TRACING_DATA),
	OTHER_TYPE(BUILD_ID),
	OTHER_TYPE(FINISHED_ROUND),
	OTHER_TYPE(ID_INDEX),
	OTHER_TYPE(AUXTRACE_INFO),
	OTHER_TYPE(AUXTRACE),
	OTHER_TYPE(AUXTRACE_ERROR),
	OTHER_TYPE(THREAD_MAP),
	OTHER_TYPE(CPU_MAP),
	OTHER_TYPE(STAT_CONFIG),
	OTHER_TYPE(STAT),
	OTHER_TYPE(STAT_ROUND),
	OTHER_TYPE(EVENT_UPDATE),
	OTHER_TYPE(TIME_CONV),
	OTHER_TYPE(FEATURE),
	OTHER_TYPE(COMPRESSED),
	OTHER_TYPE(FINISHED_INIT),
	OTHER_TYPE(COMPRESSED2),
	OTHER_TYPE(BPF_METADATA),
	OTHER_TYPE(SCHEDSTAT_CPU),
	OTHER_TYPE(SCHEDSTAT_DOMAIN),
};

const char *record__type_name(u32 type)
{
	return type < NR_RECORD_TYPES ? type_names[type] : NULL;
}

size_t record__begin(struct buf *out, u32 type, u16 misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };
	size_t begin = out->len;

	buf__add(out, &header, sizeof(header));
	return begin;
}

void record__end(struct buf *out, size_t begin)
{
	size_t size = round_up(out->len - begin, sizeof(u64));
	u16 field = size;

	if (!out->err && size > RECORD_MAX_SIZE)
		buf__fail(out, -EMSGSIZE);
	if (!out->err)
		buf__fill(out, 0, begin + size - out->len);
	if (!out->err)
		memcpy(out->data + begin + offsetof(struct perf_event_header, size), &field,
		       sizeof(field));
}
