// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/perf-map.h"

#include "base/parse.h"

static bool take_number(const char **at, const char *end, u64 *value)
{
	const char *digits = *at + (end - *at > 2 && starts_with(*at, "0x") ? 2 : 0);
	const char *after = scan_hex(digits, end, value);

	if (after == digits || end - after < 2 || (*after != ' ' && *after != '\t'))
		return false;
	*at = after + 1;
	return true;
}

bool perf_map__next(struct cursor *in, struct jit_function *function)
{
	const char *line, *end;
	u64 size;

	while (cursor__line(in, &line, &end)) {
		if (!take_number(&line, end, &function->start) || !take_number(&line, end, &size) ||
		    size > U32_MAX)
			continue;

		/* As in perf, a line without a size names just its own address. */
		function->size = size ?: 1;
		function->name = line;
		*(char *)end = '\0';
		return true;
	}
	return false;
}
