// SPDX-License-Identifier: GPL-2.0-only
#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/log.h"

extern const struct library_function __start_library_functions[], __stop_library_functions[];

static bool find_functions(const struct library *library)
{
	void *handle = NULL;

	for (const struct library_function *function = __start_library_functions;
	     function < __stop_library_functions; function++) {
		void **address = function->variable;

		if (function->library != library || *address)
			continue;
		handle = handle ?: dlopen(library->soname, RTLD_NOW);
		*address = handle ? dlsym(handle, function->name) : NULL;
		if (!*address)
			return false;
	}
	return true;
}

bool library__try(const struct library *library)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	bool is_loaded;

	pthread_mutex_lock(&lock);
	is_loaded = find_functions(library);
	pthread_mutex_unlock(&lock);
	return is_loaded;
}

int library__load(const struct library *library, const char *user)
{
	if (library__try(library))
		return 0;
	return pr_fail(-ELIBACC, "%s needs %s, which cannot be loaded (%s); install it", user,
		       library->soname, dlerror());
}
