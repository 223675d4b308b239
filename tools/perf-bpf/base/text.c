// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"

#include <stdio.h>

#include "base/bytes.h"

size_t text__char_length(const char *text, size_t len)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	size_t need;
	u32 code;

	if (!len)
		return 0;
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	need = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	if (need > len)
		return 0;

	code = bytes[0] & (0x7f >> need);
	for (size_t i = 1; i < need; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[need] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return need;
}

static bool is_control(const u8 *bytes)
{
	if (bytes[0] == 0xc2)
		return bytes[1] < 0xa0;
	return (bytes[0] < ' ' && bytes[0] != '\t') || bytes[0] == 0x7f;
}

/* Whether all eight bytes are printable ASCII. Any other byte sets its top bit in one of the terms. */
static inline bool is_plain(u64 word)
{
	const u64 ones = 0x0101010101010101;

	return !((word | (word + ones) | (word - ' ' * ones)) & 0x80 * ones);
}

void text__disarm(char *text, size_t len)
{
	for (size_t at = 0, step; at < len; at += step) {
		step = sizeof(u64);
		if (len - at >= step && is_plain(load_u64(text + at, false)))
			continue;

		step = 1;
		if (likely(text[at] >= ' ' && text[at] <= '~'))
			continue;

		step = text__char_length(text + at, len - at);
		if (!step || is_control((u8 *)text + at)) {
			text[at] = '?';
			step = 1;
		}
	}
}

struct line_number line_number(u32 line)
{
	struct line_number number = { "?" };

	if (line)
		snprintf(number.text, sizeof(number.text), "%u", line);
	return number;
}
