/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The formats of a recording's tracepoints, from its TRACING_DATA feature. A tracepoint's id is
 * its attr.config. Each format is parsed on first use.
 *
 * Any number of threads may share one struct tracing. They take turns in libtraceevent, so
 * printing does not get faster with more of them. libtraceevent's parser has global state: do not
 * use two at the same moment.
 */
#ifndef PERF_BPF_DATA_TRACING_H
#define PERF_BPF_DATA_TRACING_H

#include "base/buf.h"
#include "base/bytes.h"

struct perf_env;
struct tracing;

/* Copies what it needs. Without the feature it knows no tracepoint. Says so if that is damaged. */
int tracing__new(struct tracing **tracing, const struct perf_env *env);
void tracing__delete(struct tracing *tracing);

/* "sched:sched_switch", or NULL. Lives as long as @tracing. */
const char *tracing__name(const struct tracing *tracing, u64 id);

/* The text of its format file, or NULL. Lives as long as @tracing. */
const char *tracing__format(const struct tracing *tracing, u64 id);

struct kernel_symbol {
	const char *name; /* must live until tracing__print() returns */
	u64 start;
};

/* For %ps and %pS. False if @addr has no name. */
typedef bool (*kernel_symbol_fn)(void *ctx, u64 addr, struct kernel_symbol *symbol);

void tracing__set_resolver(struct tracing *tracing, kernel_symbol_fn resolve, void *ctx);

/*
 * Adds what perf script shows for a sample's raw data, with the libtraceevent plugins that are
 * installed, as perf does. Control characters are disarmed, but for a final newline. A payload
 * that does not fit its format is shown in hexadecimal; one without a format adds nothing.
 */
void tracing__print(struct tracing *tracing, u64 id, const void *raw, u32 size, struct buf *out);

/* Where a payload keeps one value. When zeroed, it is a field that no payload has. */
struct trace_field {
	u32 offset;
	u32 size;
	bool is_signed;
	bool is_array, is_string; /* a string is an array too */
	bool is_dynamic; /* it holds the place and length of the value */
	bool is_relative; /* and that place counts from the field's end */
	bool swap;
};

/* Returns 0, -ENOENT or -ENOMEM, and prints nothing. */
int tracing__field(struct tracing *tracing, u64 id, const char *name, struct trace_field *field);

/* The name of its @index'th field after the common ones, or NULL. Lives as long as @tracing. */
const char *tracing__field_name(struct tracing *tracing, u64 id, u32 index);

/* Sign-extended if it is signed. 0 if it is no number, or the payload is too short. */
static inline u64 trace_field__number(const struct trace_field *field, const void *raw, u32 size)
{
	const u8 *at;

	if (unlikely(!field->size || (u64)field->offset + field->size > size))
		return 0;

	at = (const u8 *)raw + field->offset;
	switch (field->size) {
	case 1:
		return field->is_signed ? (u64)(int8_t)*at : *at;
	case 2:
		return field->is_signed ? (u64)(int16_t)load_u16(at, field->swap) :
					  load_u16(at, field->swap);
	case 4:
		return field->is_signed ? (u64)(s32)load_u32(at, field->swap) :
					  load_u32(at, field->swap);
	case 8:
		return load_u64(at, field->swap);
	default:
		return 0;
	}
}

/* An array or a string, fixed or dynamic, with no NUL promised. NULL if it is not in the payload. */
const void *trace_field__bytes(const struct trace_field *field, const void *raw, u32 size,
			       u32 *len);

#endif
