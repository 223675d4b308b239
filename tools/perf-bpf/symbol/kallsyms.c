// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kallsyms.h"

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

/* "ffffffffc0a01000 t name\t[module]" */
static bool parse_line(const char *line, const char *end, struct kallsyms_entry *entry)
{
	const char *at = scan_hex(line, end, &entry->addr);

	if (at == line || end - at < 4 || at[0] != ' ' || at[2] != ' ')
		return false;

	entry->type = at[1];
	entry->name = at + 3;
	entry->module = end;
	entry->module_len = 0;

	at = end[-1] == ']' ? memrchr(entry->name, '[', end - entry->name) : NULL;
	if (at) {
		entry->module = at + 1;
		entry->module_len = end - 1 - entry->module;
		end = at;
	}
	while (end > entry->name && (end[-1] == '\t' || end[-1] == ' '))
		end--;

	entry->name_len = end - entry->name;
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
