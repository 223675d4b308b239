// SPDX-License-Identifier: GPL-2.0-only
/* An empty root has no descriptions of terminals. Nearly all of them can pass for an xterm. */
#include <curses.h>

#include "base/types.h"

/* In the form that $TERMINFO can hold. build.mk makes it. */
extern const char xterm_description[];

SCREEN *__real_newterm(const char *type, FILE *out, FILE *in);
SCREEN *__wrap_newterm(const char *type, FILE *out, FILE *in);

SCREEN *__wrap_newterm(const char *type, FILE *out, FILE *in)
{
	SCREEN *screen = __real_newterm(type, out, in);

	if (screen || setenv("TERMINFO", xterm_description, true))
		return screen;
	return __real_newterm("xterm", out, in);
}
