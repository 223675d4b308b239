/* SPDX-License-Identifier: GPL-2.0-only */
/* The little of the protocol buffers encoding that pprof needs. */
#ifndef PERF_BPF_OUTPUT_EXPORT_PROTOBUF_H
#define PERF_BPF_OUTPUT_EXPORT_PROTOBUF_H

#include "base/buf.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2
};

static inline void protobuf__varint(struct buf *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		buf__putc(out, (char)(value | 0x80));
	buf__putc(out, (char)value);
}

/* A field that is missing reads as 0. */
static inline void protobuf__number(struct buf *out, u32 field, u64 value)
{
	if (value) {
		protobuf__varint(out, field << 3 | WIRE_VARINT);
		protobuf__varint(out, value);
	}
}

/* Moves a string, a message or packed numbers from @part into a field. */
static inline void protobuf__nest(struct buf *out, u32 field, struct buf *part)
{
	protobuf__varint(out, field << 3 | WIRE_BYTES);
	protobuf__varint(out, part->len);
	buf__add(out, part->data, part->len);
	if (part->err)
		buf__fail(out, part->err);
	part->len = 0;
}

#endif
