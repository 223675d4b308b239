/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf.data adds to <linux/perf_event.h>, and what old copies of that header lack. */
#ifndef PERF_BPF_FORMAT_ABI_H
#define PERF_BPF_FORMAT_ABI_H

#include <linux/perf_event.h>

#include "base/types.h"

#define PERF_FILE_MAGIC 0x32454c4946524550ULL /* "PERFILE2" when little-endian */
#define OLD_FILE_MAGIC "PERFFILE" /* before perf 3.4, and the same in both byte orders */

#define RECORD_HEADER_SIZE sizeof(struct perf_event_header)
#define RECORD_MAX_SIZE 0xfff8

/* In a call chain: the user part follows in a later record, and its cookie comes next. */
#define CONTEXT_USER_DEFERRED ((u64)-640)
#define SAMPLE_BRANCH_COUNTERS BIT(19)

/* In the misc of a LOST_SAMPLES: the BPF filter of 'perf record --filter' dropped them. */
#define MISC_LOST_SAMPLES_BPF BIT(15)

/* An attr with the fields that older headers lack, whichever header we are built with. */
union full_attr {
	struct perf_event_attr attr;
	struct {
		u8 before_config3[PERF_ATTR_SIZE_VER7];
		__u64 config3, config4;
	};
};

enum record_type {
	RECORD_CALLCHAIN_DEFERRED = 22,

	/* These come from the recorder, not the kernel, and have no sample_id. */
	RECORD_FIRST_USER_TYPE = 64,
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE,
	RECORD_TRACING_DATA,
	RECORD_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,
	NR_RECORD_TYPES,
};

enum feature_bit {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	NR_FEATURES,

	/* Ours, far above perf's. Every perf skips them. */
	FEATURE_UNFINISHED = 185,
	FEATURE_JIT_FILES = 186,
	FEATURE_BPF_INLINES = 187,

	FEATURE_BITS = 256,
};

struct file_section {
	u64 offset;
	u64 size;
};

/* A pipe starts with only @magic and @size. */
struct file_header {
	u64 magic;
	u64 size;
	u64 attr_size; /* of one attr and the file_section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	u64 features[FEATURE_BITS / 64];
};

#define PIPE_HEADER_SIZE offsetof(struct file_header, attr_size)

/* The header of a file from before there were features. */
#define OLDEST_HEADER_SIZE offsetof(struct file_header, features)

#define BUILD_ID_MAX 20

struct build_id {
	u8 size; /* 0 if unknown */
	u8 bytes[BUILD_ID_MAX];
};

static inline bool attr__is_bpf_output(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT;
}

#endif
