/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shared libraries that are loaded when they are first needed. Linked as usual, the few that only one
 * command uses would add 8 MiB and most of its start-up time to every other.
 *
 *	#define ZLIB_FUNCTIONS(F) F(gzopen) F(gzclose)
 *	DEFINE_LIBRARY(zlib, "libz.so.1", ZLIB_FUNCTIONS);
 *
 * After library__load(&zlib_library), call zlib.gzopen(). A static build has the functions linked in.
 */
#ifndef PERF_BPF_BASE_LIBRARY_H
#define PERF_BPF_BASE_LIBRARY_H

#include "base/types.h"

struct library {
	const char *soname;
	const char *const *names; /* ends with NULL */
	void *functions; /* a pointer for each name */
};

#define __library_weak(name) extern typeof(name) name __attribute__((weak));
#define __library_member(name) typeof(name) *name;
#define __library_address(name) name,
#define __library_name(name) #name,

#define DEFINE_LIBRARY(var, soname, FUNCTIONS)                                           \
	_Static_assert(sizeof(soname) > 1, "readelf did not find the library's soname"); \
	FUNCTIONS(__library_weak)                                                        \
	static struct {                                                                  \
		FUNCTIONS(__library_member)                                              \
	} var = { FUNCTIONS(__library_address) };                                        \
	static const char *const var##_names[] = { FUNCTIONS(__library_name) NULL };     \
	static const struct library var##_library = { soname, var##_names, &var }

/* Any thread may call these, any number of times. The library then stays loaded. */
bool library__try(const struct library *library);

/* Says so if it fails, and that @user needs the library. */
int library__load(const struct library *library, const char *user);

#endif
