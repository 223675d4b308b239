// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit-map.h"

#include "base/file.h"
#include "base/parse.h"
#include "symbol/kallsyms.h"

static bool take_number(const char **at, const char *end, u64 *value)
{
	const char *digits = *at + (end - *at > 2 && starts_with(*at, "0x") ? 2 : 0);
	const char *after = scan_hex(digits, end, value);

	if (after == digits || end - after < 2 || (*after != ' ' && *after != '\t'))
		return false;
	*at = after + 1;
	return true;
}

int symtab__add_jit_map(struct symtab *symtab, const char *path, struct buf *text)
{
	int fd __autoclose = file__open_regular(path);
	const char *line, *end;
	struct cursor in;

	if (fd < 0 || file__read_fd(fd, text))
		return text->err;

	in = kallsyms__begin(text->data, text->len);
	while (cursor__line(&in, &line, &end)) {
		u64 start, size;

		if (!take_number(&line, end, &start) || !take_number(&line, end, &size))
			continue;
		text->data[end - text->data] = '\0';
		if (symtab__add(symtab, (struct symbol){ start, start + size, line }))
			return -ENOMEM;
	}
	return symtab__sort(symtab);
}
