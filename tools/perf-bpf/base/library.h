/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shared libraries that are loaded when they are first needed. Linked as usual, the few that only one
 * command uses would add 8 MiB and most of its start-up time to every other.
 *
 *	DEFINE_LIBRARY(zlib, "libz.so.1");
 *	LIBRARY_FUNCTION(zlib, gzopen);
 *
 * After library__load(&zlib), call dl_gzopen(). A static build has the functions linked in.
 */
#ifndef PERF_BPF_BASE_LIBRARY_H
#define PERF_BPF_BASE_LIBRARY_H

#include "base/types.h"

struct library {
	const char *soname;
};

/* The linker gathers these into one array. */
struct library_function {
	const struct library *library;
	const char *name;
	void *variable;
};

#define DEFINE_LIBRARY(var, soname)                                                      \
	_Static_assert(sizeof(soname) > 1, "readelf did not find the library's soname"); \
	static const struct library var = { soname }

/* Without "aligned", the compiler may pad the entries of the array. */
#define LIBRARY_FUNCTION(library, name)                            \
	extern typeof(name) name __attribute__((weak));            \
	static typeof(name) *dl_##name = name;                     \
	static const struct library_function name##_entry          \
		__attribute__((used, section("library_functions"), \
			       aligned(sizeof(void *)))) = { &library, #name, &dl_##name }

/* Any thread may call these, any number of times. The library then stays loaded. */
bool library__try(const struct library *library);

/* Says so if it fails, and that @user needs the library. */
int library__load(const struct library *library, const char *user);

#endif
