// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/quote.h"

#include "base/text.h"

/* The length of the character at @text if it can stand for itself, or 0. */
static size_t plain_length(const char *text, size_t len)
{
	u8 first = text[0];

	if (likely(first < 0x7f))
		return first >= ' ' && first != '"' && first != '\\';
	len = text__char_length(text, len);
	return len < 2 || (first == 0xc2 && (u8)text[1] < 0xa0) ? 0 : len;
}

static void add_escape(struct buf *out, char byte)
{
	static const char bytes[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
	const char *known = strchr(bytes, byte);

	if (known)
		buf__printf(out, "\\%c", letters[known - bytes]);
	else
		buf__printf(out, "\\%03o", (u8)byte);
}

void buf__quoted(struct buf *out, const char *text, size_t size)
{
	const char *end = text + strnlen(text, size);

	buf__putc(out, '"');
	while (text < end) {
		const char *start = text;

		for (size_t len; text < end && (len = plain_length(text, end - text));)
			text += len;
		buf__add(out, start, text - start);
		if (text < end)
			add_escape(out, *text++);
	}
	buf__putc(out, '"');
}
