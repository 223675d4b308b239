// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/common/demangle.h"

#include <libiberty/demangle.h>

#include "base/parse.h"

/* What is left of a BPF function's name in a symbol of 128 bytes, as they were before Linux 6.1. */
#define SHORTEST_CUT_NAME 101

/* "camlList__map_123" is "List.map_123", and "$2b" is '+'. */
static char *demangle_ocaml(const char *name)
{
	char *plain = strdup(name), *to = plain;
	const char *end = name + strlen(name);
	u64 code;

	if (!plain)
		return NULL;

	for (name += strlen("caml"); name < end; to++) {
		if (starts_with(name, "__")) {
			*to = '.';
			name += 2;
		} else if (*name == '$' && end - name > 2 &&
			   scan_hex(name + 1, name + 3, &code) == name + 3) {
			*to = code;
			name += 3;
		} else {
			*to = *name++;
		}
	}
	*to = '\0';
	return plain;
}

char *demangle(const char *name)
{
	if (!may_be_mangled(name))
		return NULL;

	/* Not __cxa_demangle(), which knows no Rust and cannot leave out the parameters. */
	return name[0] == '_' ? cplus_demangle(name, DMGL_NO_OPTS) : demangle_ocaml(name);
}

/* The character that "_3C_" at @text stands for, if it is one that the names of Rust's types have. */
static char escaped_at(const char *text)
{
	u64 code;

	if (text[0] != '_' || strspn(text + 1, "0123456789ABCDEF") != 2 || text[3] != '_')
		return 0;
	scan_hex(text + 1, text + 3, &code);
	return code && strchr(" !\"#&'()*+,-:;<=>[]{}", (int)code) ? (char)code : 0;
}

/*
 * BTF allows only the names of C, so bpf-linker turns "get<u32>" into "get_3C_u32_3E_". A name of C may
 * look a little like that, so the result must be a name with arguments, or one such as "{closure#0}".
 */
static char *unescape_rust(const char *name)
{
	const char *from = starts_with(name, "_7B_") ? name : strstr(name, "_3C_");
	char *plain __autofree = from ? strdup(name) : NULL;
	int depth = 0;
	char *to;

	if (!plain)
		return NULL;

	for (to = plain + (from - name); *from; to++) {
		char escaped = escaped_at(from);

		*to = escaped ?: *from;
		from += escaped ? strlen("_3C_") : 1;
		if (*to == '<' || *to == '{')
			depth++;
		else if (*to == '}' || (*to == '>' && to[-1] != '-'))
			depth--;
		else if (depth <= 0)
			return NULL;
	}
	*to = '\0';
	return !depth || strlen(name) >= SHORTEST_CUT_NAME ? take_pointer(plain) : NULL;
}

char *demangle_bpf(const char *name)
{
	return may_be_mangled(name) ? rust_demangle(name, DMGL_NO_OPTS) : unescape_rust(name);
}
