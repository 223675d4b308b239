/* SPDX-License-Identifier: GPL-2.0-only */
/* What all records have in common: the header, and the names of their types. */
#ifndef PERF_BPF_FORMAT_RECORD_H
#define PERF_BPF_FORMAT_RECORD_H

#include "base/buf.h"
#include "base/cursor.h"
#include "format/abi.h"

static inline struct perf_event_header record__header(const u8 *record, bool swap)
{
	return (struct perf_event_header){
		.type = load_u32(record, swap),
		.misc = load_u16(record + offsetof(struct perf_event_header, misc), swap),
		.size = load_u16(record + offsetof(struct perf_event_header, size), swap),
	};
}

/* "MMAP2", or NULL for a type that we do not know. */
const char *record__type_name(u32 type);

/* Add the payload to @out between these two. The end pads it and fills in the size. */
size_t record__begin(struct buf *out, u32 type, u16 misc);
void record__end(struct buf *out, size_t begin);

#endif
