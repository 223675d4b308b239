// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/common/demangle.h"

#include <libiberty/demangle.h>

#include "base/parse.h"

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
