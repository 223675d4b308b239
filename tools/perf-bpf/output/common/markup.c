// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/markup.h"

#include "base/text.h"

static void escape(struct buf *out, const char *text, const char *special)
{
	for (size_t left = strlen(text), len; left; text += len, left -= len) {
		len = text__char_length(text, left);

		/* XML forbids controls, U+FFFE and U+FFFF, even as references. */
		if (!len || (u8)*text < ' ' || starts_with(text, "\xef\xbf\xbe") ||
		    starts_with(text, "\xef\xbf\xbf"))
			buf__putc(out, '?');
		else if (strchr(special, *text))
			buf__printf(out, "&#%d;", *text);
		else
			buf__add(out, text, len);
		len = len ?: 1;
	}
}

void markup__text(struct buf *out, const char *text)
{
	escape(out, text, "<>&\"'");
}

void markup__json(struct buf *out, const char *json)
{
	escape(out, json, "<>&");
}

void markup__module(struct buf *out, const char *module)
{
	for (const char *end; (end = strchr(module, '\n')); module = end + 1) {
		if (starts_with(module, "export "))
			module += strlen("export ");
		if (!starts_with(module, "import "))
			buf__add(out, module, end + 1 - module);
	}
}
