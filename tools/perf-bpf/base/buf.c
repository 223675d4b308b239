// SPDX-License-Identifier: GPL-2.0-only
#include "base/buf.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

#define DRAIN_SIZE (64 * KiB)

/* The digits of a short number fit in a word. */
#define SHORT_DIGITS 8
#define SHORT_LIMIT 100000000
#define SHORT_PADDING 16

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

/* A digit in each byte, the first in the lowest. Each step halves all the numbers at once. */
static inline u64 split_into_digits(u32 value)
{
	u64 fours = value / 10000 | (u64)(value % 10000) << 32;
	u64 hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	u64 pairs = hundreds | (fours - hundreds * 100) << 16;
	u64 tens = (pairs * 103 >> 10) & 0x000f000f000f000f;

	return tens | (pairs - tens * 10) << 8;
}

/* Writes more than it adds: stores of a fixed size have no branch to mispredict. */
static inline void add_short_decimal(struct buf *buf, u32 value, int width, char pad)
{
	u64 digits = split_into_digits(value);
	int nr_zeroes = __builtin_ctzll(digits | BIT(56)) / 8, nr = SHORT_DIGITS - nr_zeroes;
	int padding = max(width - nr, 0);
	char *to = buf__extend(buf, padding + SHORT_PADDING);

	if (!to)
		return;
	buf->len -= SHORT_PADDING - nr;

	if (likely(padding <= SHORT_PADDING))
		memset(to, pad, SHORT_PADDING);
	else
		memset(to, pad, padding);
	digits = htole64((digits + '0' * 0x0101010101010101) >> 8 * nr_zeroes);
	memcpy(to + padding, &digits, sizeof(digits));
}

static __noinline void add_long_decimal(struct buf *buf, u64 value, int width, char pad)
{
	buf__decimal(buf, value / SHORT_LIMIT, width - SHORT_DIGITS, pad);
	buf__decimal(buf, value % SHORT_LIMIT, SHORT_DIGITS, '0');
}

void buf__decimal(struct buf *buf, u64 value, int width, char pad)
{
	if (likely(value < SHORT_LIMIT))
		add_short_decimal(buf, value, width, pad);
	else
		add_long_decimal(buf, value, width, pad);
}

void buf__hex(struct buf *buf, u64 value, int width, char pad)
{
	int nr_digits = 16 - __builtin_clzll(value | 1) / 4;
	char *to;

	buf__fill(buf, pad, width - nr_digits);
	for (to = buf__extend(buf, nr_digits); to && nr_digits--; value >>= 4)
		to[nr_digits] = "0123456789abcdef"[value & 0xf];
}

const char *buf__string(struct buf *buf)
{
	if (buf->err || !buf->data)
		return "";
	buf->data[buf->len] = '\0';
	return buf->data;
}
