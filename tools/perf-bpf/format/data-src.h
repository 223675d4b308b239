/* SPDX-License-Identifier: GPL-2.0-only */
/* What a sample's PERF_SAMPLE_DATA_SRC says of a memory access, in perf's words. */
#ifndef PERF_BPF_FORMAT_DATA_SRC_H
#define PERF_BPF_FORMAT_DATA_SRC_H

#include "base/buf.h"

enum data_src_part {
	DATA_SRC_OPERATION,
	DATA_SRC_LEVEL,
	DATA_SRC_SNOOP,
	DATA_SRC_TLB,
	DATA_SRC_LOCK,
	DATA_SRC_BLOCK,
};

#define DATA_SRC_UNKNOWN "N/A"

/* Such as "L1 hit", or DATA_SRC_UNKNOWN. */
void data_src__print(u64 data_src, enum data_src_part part, struct buf *out);

/* All parts, as script has them: "|OP LOAD|LVL L1 hit|SNP None|..." */
void data_src__print_all(u64 data_src, struct buf *out);

/* The bits that perf orders by. The newer fields of a part are not among them. */
u32 data_src__bits(u64 data_src, enum data_src_part part);

#endif
