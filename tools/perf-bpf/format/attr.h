/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * struct perf_event_attr as files store it: any size, either byte order, and perf's names for it.
 */
#ifndef PERF_BPF_FORMAT_ATTR_H
#define PERF_BPF_FORMAT_ATTR_H

#include "base/buf.h"
#include "base/cursor.h"
#include "format/abi.h"

/* Takes @size bytes, whether that is fewer or more than we know of. */
bool attr__read(union full_attr *attr, struct cursor *in, u64 size);

/* perf refuses an attr longer than its own, so files get the shortest that says it all. */
u32 attr__smallest_size(const union full_attr *attr);
void attr__write(const union full_attr *attr, u32 size, struct buf *out);

/* The user part of its call chains comes in a later record. */
bool attr__defers_callchain(const struct perf_event_attr *attr);

/* perf's name for a generic hardware or software event, or NULL. */
const char *attr__generic_name(u32 type, u64 config);

/* What perf would call the event, such as "cycles:u", for files that do not say. */
void attr__name(const struct perf_event_attr *attr, struct buf *out);

/* ", type = 1, size = 128, ...", as in perf's header listing. */
void attr__print(const union full_attr *attr, struct buf *out);

#endif
