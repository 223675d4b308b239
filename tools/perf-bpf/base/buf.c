// SPDX-License-Identifier: GPL-2.0-only
#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

#define DRAIN_SIZE (64 * KiB)

void buf__deinit(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}

bool buf__fail(struct buf *buf, int err)
{
	buf->err = buf->err ?: err;
	buf->len = 0;
	buf->room = 0; /* sends every later addition to buf__make_room() */
	return false;
}

int buf__flush(struct buf *buf)
{
	int err;

	if (buf->err || !buf->drains)
		return buf->err;

	err = file__write_all(buf->fd, buf->data, buf->len);
	buf->len = 0;
	if (err)
		buf__fail(buf, err);
	return err;
}

int buf__pass_on(struct buf *buf, const void *data, size_t size)
{
	int err;

	if (!buf->drains) {
		buf__add(buf, data, size);
		return buf->err;
	}

	err = buf__flush(buf) ?: file__write_all(buf->fd, data, size);
	if (err)
		buf__fail(buf, err);
	return err;
}

bool buf__make_room(struct buf *buf, size_t more)
{
	if (buf->err || (buf->len >= DRAIN_SIZE && buf__flush(buf)))
		return false;

	/* One byte is always spare, for a NUL. */
	if (buf->room - buf->len > more)
		return true;
	if (more > SIZE_MAX / 2 || array__grow(&buf->data, &buf->room, buf->len + more + 64, 1))
		return buf__fail(buf, -ENOMEM);
	return true;
}

static __printf(2, 0) size_t add_formatted(struct buf *buf, const char *fmt, va_list args)
{
	va_list again;
	int len;

	if (!buf__make_room(buf, 0))
		return 0;

	va_copy(again, args);
	len = vsnprintf(buf->data + buf->len, buf->room - buf->len, fmt, args);
	if (len < 0)
		buf__fail(buf, -EOVERFLOW);
	else if ((size_t)len >= buf->room - buf->len && buf__make_room(buf, len))
		vsnprintf(buf->data + buf->len, buf->room - buf->len, fmt, again);
	va_end(again);

	if (buf->err)
		return 0;
	buf->len += len;
	return len;
}

void buf__printf(struct buf *buf, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_formatted(buf, fmt, args);
	va_end(args);
}

void buf__text(struct buf *buf, const char *text)
{
	size_t len = strlen(text);
	char *to = buf__extend(buf, len);

	if (to)
		text__disarm(memcpy(to, text, len), len);
}

void buf__textf(struct buf *buf, const char *fmt, ...)
{
	va_list args;
	size_t len;

	va_start(args, fmt);
	len = add_formatted(buf, fmt, args);
	va_end(args);
	if (len)
		text__disarm(buf->data + buf->len - len, len);
}

/* Returns where the digits end, or NULL. */
static inline char *add_padded(struct buf *buf, int nr_digits, int width, char pad)
{
	char *first = buf__extend(buf, max(nr_digits, width));

	for (; first && width > nr_digits; width--)
		*first++ = pad;
	return first ? first + nr_digits : NULL;
}

static inline int nr_decimal_digits(u64 value)
{
	int nr = 1;

	for (u64 power = 10; nr < 20 && value >= power; power *= 10)
		nr++;
	return nr;
}

void buf__decimal(struct buf *buf, u64 value, int width, char pad)
{
	char *at = add_padded(buf, nr_decimal_digits(value), width, pad);

	if (!at)
		return;

	/* Two digits at a time halves the chain of divisions. */
	for (; value >= 100; value /= 100) {
		u8 pair = value % 100;

		*--at = '0' + pair % 10;
		*--at = '0' + pair / 10;
	}
	*--at = '0' + (u8)value % 10;
	if (value >= 10)
		*--at = '0' + (u8)value / 10;
}

void buf__hex(struct buf *buf, u64 value, int width, char pad)
{
	int nr_digits = 16 - __builtin_clzll(value | 1) / 4;

	for (char *at = add_padded(buf, nr_digits, width, pad); at && nr_digits--; value >>= 4)
		*--at = "0123456789abcdef"[value & 0xf];
}

const char *buf__string(struct buf *buf)
{
	if (buf->err || !buf->data)
		return "";
	buf->data[buf->len] = '\0';
	return buf->data;
}
