/* SPDX-License-Identifier: GPL-2.0-only */
/* cmocka, with what it wants included first. It redefines some names, so include it last. */
#ifndef PERF_BPF_TESTS_SUPPORT_UNIT_H
#define PERF_BPF_TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>

#include "base/types.h"

#include <cmocka.h>

#define TEST(name) static void name(void **state __unused_arg)

#define assert_contains(text, part)                                      \
	do {                                                             \
		const char *text__ = (text), *part__ = (part);           \
		if (!strstr(text__, part__))                             \
			fail_msg("no \"%s\" in \"%s\"", part__, text__); \
	} while (0)

#endif
