// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a static build does without. In a static program, each of these would load the shared libraries of
 * whichever C library the machine has, and crash if that is another version. The linker sends their
 * callers here: libdw for debuginfod, --uid, and the scriptlets' cache and GnuTLS for a home folder.
 */
#include <pwd.h>

#include "base/types.h"

const char static_build_note[] =
	"static: without debuginfod, PKCS#11 keys, UTF-16 kallsyms and user names\n";

void *__wrap_dlopen(const char *path, int flags);
struct passwd *__wrap_getpwnam(const char *name);
struct passwd *__wrap_getpwuid(uid_t uid);
int __wrap_getpwuid_r(uid_t uid, struct passwd *entry, char *room, size_t size,
		      struct passwd **result);

void *__wrap_dlopen(__unused_arg const char *path, __unused_arg int flags)
{
	return NULL;
}

struct passwd *__wrap_getpwnam(__unused_arg const char *name)
{
	return NULL;
}

struct passwd *__wrap_getpwuid(__unused_arg uid_t uid)
{
	return NULL;
}

int __wrap_getpwuid_r(__unused_arg uid_t uid, __unused_arg struct passwd *entry,
		      __unused_arg char *room, __unused_arg size_t size, struct passwd **result)
{
	*result = NULL;
	return 0;
}
