/* SPDX-License-Identifier: GPL-2.0-only */
/* Records as text, one by one, as perf shows them. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_DUMP_H
#define PERF_BPF_OUTPUT_SCRIPT_DUMP_H

#include "data/stream.h"
#include "format/sideband.h"

/* "PERF_RECORD_COMM: sh:7/7", and a newline. */
void dump__sideband(const struct sideband *record, struct buf *out);

/* Its bytes and then its meaning, for report -D. */
void dump__record(const struct input *input, const struct event_list *events,
		  const struct raw_record *record, u64 offset, struct buf *out);

/* One line of a hex dump, without its offset: at most @width bytes, and the same as characters. */
void dump__bytes(const u8 *bytes, size_t size, size_t width, struct buf *out);

#endif
