// SPDX-License-Identifier: GPL-2.0-only
#include "output/export/markup.h"

#include "base/text.h"

void markup__text(struct buf *out, const char *text)
{
	for (size_t left = strlen(text), len; left; text += len, left -= len) {
		len = text__char_length(text, left);

		/* XML forbids controls, U+FFFE and U+FFFF, even as references. */
		if (!len || (u8)*text < ' ' || starts_with(text, "\xef\xbf\xbe") ||
		    starts_with(text, "\xef\xbf\xbf"))
			buf__putc(out, '?');
		else if (strchr("<>&\"'", *text))
			buf__printf(out, "&#%d;", *text);
		else
			buf__add(out, text, len);
		len = len ?: 1;
	}
}
