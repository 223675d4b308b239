// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kernel/kallsyms.h"

#include "base/parse.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct cursor kallsyms__begin(const void *text, size_t size)
{
	struct cursor in = cursor__over(text, size, false);
	size_t mark = strlen(BYTE_ORDER_MARK);

	if (size >= mark && !memcmp(text, BYTE_ORDER_MARK, mark))
		in.at = mark;
	return in;
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && is_blank(*at))
		at++;
	return at;
}

static const char *trim_blanks(const char *start, const char *end)
{
	while (end > start && is_blank(end[-1]))
		end--;
	return end;
}

/* "ffffffffc0a01000 t name\t[module]", with any blanks that a terminal or an editor has added. */
static bool parse_line(const char *line, const char *end, struct kallsyms_entry *entry)
{
	const char *at, *type;

	line = skip_blanks(line, end);
	end = trim_blanks(line, end);
	if (end - line > 2 && line[0] == '0' && line[1] == 'x')
		line += 2;

	at = scan_hex(line, end, &entry->addr);
	type = skip_blanks(at, end);
	if (at == line || type == at || end - type < 3 || !is_blank(type[1]))
		return false;

	entry->type = *type;
	entry->name = skip_blanks(type + 1, end);
	entry->module = end;
	entry->module_len = 0;

	at = entry->name < end && end[-1] == ']' ? memrchr(entry->name, '[', end - entry->name) :
						   NULL;
	if (at) {
		entry->module = at + 1;
		entry->module_len = end - 1 - entry->module;
		end = at;
	}

	entry->name_len = trim_blanks(entry->name, end) - entry->name;
	return entry->name_len;
}

bool kallsyms__next(struct cursor *in, struct kallsyms_entry *entry)
{
	const char *line, *end;

	while (cursor__line(in, &line, &end)) {
		if (parse_line(line, end, entry))
			return true;
	}
	return false;
}
