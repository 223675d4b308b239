// SPDX-License-Identifier: GPL-2.0-only
#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/log.h"

static bool find_functions(const struct library *library)
{
	void **functions = library->functions, *handle = NULL;

	for (size_t i = 0; library->names[i]; i++) {
		if (functions[i])
			continue;
		handle = handle ?: dlopen(library->soname, RTLD_NOW);
		functions[i] = handle ? dlsym(handle, library->names[i]) : NULL;
		if (!functions[i])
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
