// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/json.h"

#include <math.h>

#include "base/text.h"

/* The bytes that stand for themselves in a string: printable ASCII, except '"', '<' and '\'. */
static const bool is_plain[256] = {
	[' ' ... '!'] = true,
	['#' ... ';'] = true,
	['=' ... '['] = true,
	[']' ... '~'] = true,
};

/* Returns how many bytes of @text it took. */
static size_t add_special(struct buf *out, const u8 *text, size_t left)
{
	size_t len = text__char_length((const char *)text, left);

	if (*text == '"' || *text == '\\')
		buf__printf(out, "\\%c", *text);
	else if (*text < 0x80)
		buf__printf(out, "\\u%04x", *text);
	else if (!len)
		buf__puts(out, "\\ufffd");
	else if (*text == 0xc2 && text[1] < 0xa0)
		buf__printf(out, "\\u%04x", text[1]);
	else
		buf__add(out, text, len);
	return len ?: 1;
}

static void add_escaped(struct buf *out, const char *text)
{
	const u8 *at = (const u8 *)text, *end = at + strlen(text);

	buf__putc(out, '"');
	while (at < end) {
		const u8 *plain = at;

		while (is_plain[*at])
			at++;
		buf__add(out, plain, at - plain);
		if (at < end)
			at += add_special(out, at, end - at);
	}
	buf__putc(out, '"');
}

/* Nearly all keys and names need no escapes, and then go out in one piece with their quotes. */
static void add_quoted(struct buf *out, const char *text)
{
	size_t len = 0;
	char *to;

	while (is_plain[(u8)text[len]])
		len++;
	if (text[len]) {
		add_escaped(out, text);
		return;
	}

	to = buf__extend(out, len + 2);
	if (to) {
		to[0] = to[len + 1] = '"';
		memcpy(to + 1, text, len);
	}
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		buf__putc(json->out, ',');
	json->needs_comma = true;
	if (key) {
		add_quoted(json->out, key);
		buf__putc(json->out, ':');
	}
}

static void begin_nested(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	buf__putc(json->out, bracket);
	json->needs_comma = false;
	json->depth++;
}

static void end_nested(struct json *json, char bracket)
{
	buf__putc(json->out, bracket);
	json->needs_comma = --json->depth;
	if (!json->depth)
		buf__putc(json->out, '\n');
}

void json__begin_object(struct json *json, const char *key)
{
	begin_nested(json, key, '{');
}

void json__end_object(struct json *json)
{
	end_nested(json, '}');
}

void json__begin_array(struct json *json, const char *key)
{
	begin_nested(json, key, '[');
}

void json__end_array(struct json *json)
{
	end_nested(json, ']');
}

void json__literal(struct json *json, const char *key, const char *text)
{
	begin_value(json, key);
	buf__puts(json->out, text);
}

void json__string(struct json *json, const char *key, const char *text)
{
	if (!text) {
		json__null(json, key);
		return;
	}
	begin_value(json, key);
	add_quoted(json->out, text);
}

void json__u64(struct json *json, const char *key, u64 value)
{
	begin_value(json, key);
	buf__decimal(json->out, value, 0, ' ');
}

void json__bool(struct json *json, const char *key, bool value)
{
	json__literal(json, key, value ? "true" : "false");
}

void json__double(struct json *json, const char *key, double value, int decimals)
{
	if (!isfinite(value)) {
		json__null(json, key);
		return;
	}
	begin_value(json, key);
	buf__printf(json->out, "%.*f", decimals, value);
}
