// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/java-name.h"

#include "base/buf.h"

static const char *const primitives[] = {
	['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
	['I'] = "int",	['J'] = "long", ['S'] = "short",  ['Z'] = "boolean",
};

/* Returns what follows the type at @at, or NULL if there is none. */
static const char *add_type(const char *at, struct buf *out)
{
	size_t dimensions = strspn(at, "[");
	u8 letter = at[dimensions];

	at += dimensions + 1;
	if (letter == 'L' && strchr(at, ';')) {
		for (; *at != ';'; at++)
			buf__putc(out, *at == '/' ? '.' : *at);
		at++;
	} else if (letter < ARRAY_SIZE(primitives) && primitives[letter]) {
		buf__puts(out, primitives[letter]);
	} else {
		return NULL;
	}

	while (dimensions--)
		buf__puts(out, "[]");
	return at;
}

char *demangle_java(const char *name)
{
	struct buf out __autobuf = {};
	const char *method = name[0] == 'L' ? add_type(name, &out) : NULL;
	const char *at = method ? strchr(method, '(') : NULL;

	if (!at)
		return NULL;
	buf__putc(&out, '.');
	buf__add(&out, method, ++at - method);

	for (const char *separator = ""; at && *at != ')'; separator = ", ") {
		buf__puts(&out, separator);
		at = add_type(at, &out);
	}
	buf__putc(&out, ')');
	return at && !out.err ? strdup(buf__string(&out)) : NULL;
}
