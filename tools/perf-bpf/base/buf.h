/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A growing buffer of bytes or text. When zeroed, it is empty.
 *
 * The first failure sticks in @err and later additions do nothing, so one check at the end covers
 * them all. A buffer from buf__for_fd() drains into its file as it fills.
 */
#ifndef PERF_BPF_BASE_BUF_H
#define PERF_BPF_BASE_BUF_H

#include "base/types.h"

struct buf {
	char *data;
	size_t len;
	size_t room;
	int err;
	int fd;
	bool drains;
};

static inline struct buf buf__for_fd(int fd)
{
	return (struct buf){ .fd = fd, .drains = true };
}

void buf__deinit(struct buf *buf);
#define __autobuf __cleanup(buf__deinit)

/* Writes what is left to the file. Returns the first error, and prints nothing. */
int buf__flush(struct buf *buf);

/* Adds @size bytes and flushes. If the buffer is for a file, they are written without a copy. */
int buf__pass_on(struct buf *buf, const void *data, size_t size);

/* Returns false, for the convenience of callers that do too. */
bool buf__fail(struct buf *buf, int err);
bool buf__make_room(struct buf *buf, size_t more);

/* Adds @size bytes for the caller to fill in. NULL after a failure. */
static inline char *buf__extend(struct buf *buf, size_t size)
{
	if (unlikely(buf->room - buf->len <= size) && !buf__make_room(buf, size))
		return NULL;
	buf->len += size;
	return buf->data + buf->len - size;
}

static inline void buf__add(struct buf *buf, const void *data, size_t size)
{
	char *to = buf__extend(buf, size);

	if (to && size)
		memcpy(to, data, size);
}

/* Adds nothing if @count is negative, which is how a column that overflows should behave. */
static inline void buf__fill(struct buf *buf, char byte, s64 count)
{
	char *to = count > 0 ? buf__extend(buf, count) : NULL;

	if (to)
		memset(to, byte, count);
}

/* Binary, in host order. */
static inline void buf__u16(struct buf *buf, u16 value)
{
	buf__add(buf, &value, sizeof(value));
}

static inline void buf__u32(struct buf *buf, u32 value)
{
	buf__add(buf, &value, sizeof(value));
}

static inline void buf__u64(struct buf *buf, u64 value)
{
	buf__add(buf, &value, sizeof(value));
}

/* Text that we wrote ourselves. */
static inline void buf__putc(struct buf *buf, char c)
{
	buf__add(buf, &c, 1);
}

static inline void buf__puts(struct buf *buf, const char *text)
{
	buf__add(buf, text, strlen(text));
}

void buf__printf(struct buf *buf, const char *fmt, ...) __printf(2, 3);

/*
 * Adds text from a recording or a user, with control characters and newlines replaced: see
 * text__disarm().
 */
void buf__text(struct buf *buf, const char *text);
void buf__textf(struct buf *buf, const char *fmt, ...) __printf(2, 3);

/* printf's "%*llu" and "%*llx" for hot loops, with @pad on the left. */
void buf__decimal(struct buf *buf, u64 value, int width, char pad);
void buf__hex(struct buf *buf, u64 value, int width, char pad);

/* The contents as a string, valid until the next addition. "" after a failure. */
const char *buf__string(struct buf *buf);

#endif
