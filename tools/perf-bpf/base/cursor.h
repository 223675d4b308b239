/* SPDX-License-Identifier: GPL-2.0-only */
/* The one way to read untrusted bytes: every step is bounds-checked and minds the byte order. */
#ifndef PERF_BPF_BASE_CURSOR_H
#define PERF_BPF_BASE_CURSOR_H

#include "base/bytes.h"

struct cursor {
	const u8 *data;
	size_t size;
	size_t at;
	bool swap;
	const char *problem; /* from cursor__fail(); @at says where */
};

static inline struct cursor cursor__over(const void *data, size_t size, bool swap)
{
	return (struct cursor){ .data = data, .size = size, .swap = swap };
}

static inline size_t cursor__left(const struct cursor *in)
{
	return in->size - in->at;
}

/* Over @size of @in's bytes, from @offset after their start. Empty unless all of those are there. */
static inline struct cursor cursor__slice(const struct cursor *in, u64 offset, u64 size)
{
	if (!size || offset > in->size || size > in->size - offset)
		return (struct cursor){};
	return cursor__over(in->data + offset, size, in->swap);
}

/*
 * Records why parsing failed, and prints nothing. The cursor's owner knows the place in the file
 * and whether it is fatal, so it prints the message.
 */
static inline int cursor__fail(struct cursor *in, const char *problem)
{
	in->problem = problem;
	return -EBADMSG;
}

static inline bool cursor__skip(struct cursor *in, u64 size)
{
	if (unlikely(size > cursor__left(in)))
		return false;
	in->at += size;
	return true;
}

static inline bool cursor__bytes(struct cursor *in, u64 size, const void **bytes)
{
	if (!cursor__skip(in, size))
		return false;
	*bytes = in->data + in->at - size;
	return true;
}

static inline bool cursor__array(struct cursor *in, u64 count, size_t each, const void **items)
{
	u64 size;

	return !__builtin_mul_overflow(count, each, &size) && cursor__bytes(in, size, items);
}

static inline bool cursor__copy(struct cursor *in, size_t size, void *to)
{
	if (!cursor__skip(in, size))
		return false;
	memcpy(to, in->data + in->at - size, size);
	return true;
}

static inline bool cursor__u16(struct cursor *in, u16 *value)
{
	if (!cursor__skip(in, sizeof(*value)))
		return false;
	*value = load_u16(in->data + in->at - sizeof(*value), in->swap);
	return true;
}

static inline bool cursor__u32(struct cursor *in, u32 *value)
{
	if (!cursor__skip(in, sizeof(*value)))
		return false;
	*value = load_u32(in->data + in->at - sizeof(*value), in->swap);
	return true;
}

static inline bool cursor__u64(struct cursor *in, u64 *value)
{
	if (!cursor__skip(in, sizeof(*value)))
		return false;
	*value = load_u64(in->data + in->at - sizeof(*value), in->swap);
	return true;
}

/* Of 4 or 8 bytes, as @size says. */
static inline bool cursor__uint(struct cursor *in, size_t size, u64 *value)
{
	u32 narrow;

	if (size == sizeof(u64))
		return cursor__u64(in, value);
	if (!cursor__u32(in, &narrow))
		return false;
	*value = narrow;
	return true;
}

/* Seven bits in each byte, the lowest first. The top bit says that more follow. */
static inline bool cursor__uleb32(struct cursor *in, u32 *value)
{
	*value = 0;
	for (int shift = 0; shift < 32 && cursor__left(in); shift += 7) {
		u8 byte = in->data[in->at++];

		*value |= (u32)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return true;
	}
	return false;
}

/* A string up to and including its NUL, which must be there. */
static inline bool cursor__string(struct cursor *in, const char **text)
{
	const u8 *end = cursor__left(in) ? memchr(in->data + in->at, 0, cursor__left(in)) : NULL;

	if (!end)
		return false;
	*text = (const char *)in->data + in->at;
	in->at = end + 1 - in->data;
	return true;
}

/* One line of text, less its LF or CRLF. The last needs neither. */
static inline bool cursor__line(struct cursor *in, const char **line, const char **end)
{
	const char *newline;

	if (!cursor__left(in))
		return false;

	*line = (const char *)in->data + in->at;
	newline = memchr(*line, '\n', cursor__left(in));
	*end = newline ?: *line + cursor__left(in);
	in->at += *end - *line + !!newline;
	if (*end > *line && (*end)[-1] == '\r')
		--*end;
	return true;
}

#endif
