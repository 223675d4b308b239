// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/library.h"
#include "base/log.h"
#include "base/parse.h"
#include "base/progress.h"
#include "base/text.h"

#define DEFAULT_SECONDS "60"

DEFINE_LIBRARY(libdebuginfod, DEBUGINFOD_SONAME);
LIBRARY_FUNCTION(libdebuginfod, debuginfod_begin);
LIBRARY_FUNCTION(libdebuginfod, debuginfod_end);
LIBRARY_FUNCTION(libdebuginfod, debuginfod_find_debuginfo);
LIBRARY_FUNCTION(libdebuginfod, debuginfod_find_executable);
LIBRARY_FUNCTION(libdebuginfod, debuginfod_find_source);
LIBRARY_FUNCTION(libdebuginfod, debuginfod_set_progressfn);

struct debuginfod {
	pthread_mutex_t lock;
	debuginfod_client *client; /* NULL until the first download */
	struct hash_index failed; /* the hashes of downloads that are not to be tried again */
	u64 seconds; /* the time limit; 0 for none */
	double spent; /* of that */
	bool has_given_up, has_warned;
};

/* For the library's callback, which comes on the thread that asked. */
static __thread struct progress progress;

int debuginfod__new(struct debuginfod **result)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR) ?: "";
	const char *limit;
	u64 seconds;

	*result = NULL;
	if (!urls[strspn(urls, " ")])
		return 0;

	/*
	 * Only the library can end a download well. If our callback did it, the library would remember for
	 * ten minutes that the server lacks the file.
	 */
	limit = getenv(DEBUGINFOD_MAXTIME_ENV_VAR) ?: "";
	if (!*limit) {
		limit = DEFAULT_SECONDS;
		if (setenv(DEBUGINFOD_MAXTIME_ENV_VAR, limit, true))
			return -ENOMEM;
	}
	if (!parse_u64(limit, &seconds))
		return pr_fail(-EINVAL,
			       "DEBUGINFOD_MAXTIME is '%s'; set it to a number of seconds, or to 0 for no limit",
			       limit);

	*result = malloc(sizeof(**result));
	if (!*result)
		return -ENOMEM;
	**result = (struct debuginfod){ .lock = PTHREAD_MUTEX_INITIALIZER, .seconds = seconds };
	return 0;
}

void debuginfod__delete(struct debuginfod *debuginfod)
{
	if (!debuginfod)
		return;
	if (debuginfod->client)
		dl_debuginfod_end(debuginfod->client);
	hash_index__deinit(&debuginfod->failed);
	free(debuginfod);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + (double)time.tv_nsec / NSEC_PER_SEC;
}

static int show_progress(__unused_arg debuginfod_client *client, long done, long total)
{
	progress__update(&progress, max(done, 0), max(total, 0));
	return 0;
}

static bool start(struct debuginfod *debuginfod)
{
	if (library__try(&libdebuginfod))
		debuginfod->client = dl_debuginfod_begin();
	if (debuginfod->client) {
		dl_debuginfod_set_progressfn(debuginfod->client, show_progress);
		return true;
	}
	pr_warn("DEBUGINFOD_URLS is not used, since " DEBUGINFOD_SONAME
		" cannot be loaded; install it, and use a perf-bpf that is not static");
	debuginfod->has_given_up = true;
	return false;
}

static int find(struct debuginfod *debuginfod, const struct download *download, char **path)
{
	const struct build_id *id = download->id;

	switch (download->kind) {
	case DOWNLOAD_DEBUG:
		return dl_debuginfod_find_debuginfo(debuginfod->client, id->bytes, id->size, path);
	case DOWNLOAD_CODE:
		return dl_debuginfod_find_executable(debuginfod->client, id->bytes, id->size, path);
	default:
		return dl_debuginfod_find_source(debuginfod->client, id->bytes, id->size,
						 download->path, path);
	}
}

static bool is_late(const struct debuginfod *debuginfod)
{
	return debuginfod->seconds && debuginfod->spent >= debuginfod->seconds;
}

static void give_up(struct debuginfod *debuginfod, const char *name)
{
	pr_warn("gave up on debuginfod after %llu s, at %s; raise DEBUGINFOD_MAXTIME, or unset DEBUGINFOD_URLS",
		debuginfod->seconds, name);
	debuginfod->has_given_up = true;
}

static void explain(struct debuginfod *debuginfod, const char *name, int err)
{
	if (is_late(debuginfod)) {
		give_up(debuginfod, name);
	} else if (err != -ENOENT && !debuginfod->has_warned) {
		pr_warn("cannot download %s: %s; check DEBUGINFOD_URLS, or unset it", name,
			strerror(-err));
		debuginfod->has_warned = true;
	}
}

static char *fetch(struct debuginfod *debuginfod, const struct download *download)
{
	const char *name = basename(download->path);
	int fd __autoclose = -1;
	double began = now();
	char what[64], *path = NULL;

	if (is_late(debuginfod)) {
		give_up(debuginfod, name);
		return NULL;
	}

	snprintf(what, sizeof(what), "Downloading %s%s",
		 download->kind == DOWNLOAD_DEBUG ? "debug info for " : "", name);
	text__disarm(what, strlen(what));
	progress__init(&progress, what, true);
	fd = find(debuginfod, download, &path);
	debuginfod->spent += now() - began;
	progress__end(&progress);
	if (fd >= 0)
		return path;
	explain(debuginfod, name, fd);
	return NULL;
}

char *debuginfod__fetch(struct debuginfod *debuginfod, const struct download *download)
{
	u64 hash = hash_bytes(hash_string(download->path) + download->kind, download->id->bytes,
			      download->id->size);
	char *path = NULL;

	if (!debuginfod || !download->id->size)
		return NULL;

	pthread_mutex_lock(&debuginfod->lock);
	if (!debuginfod->has_given_up && !hash_index__first(&debuginfod->failed, hash) &&
	    (debuginfod->client || start(debuginfod))) {
		path = fetch(debuginfod, download);
		if (!path)
			hash_index__add(&debuginfod->failed, hash, debuginfod);
	}
	pthread_mutex_unlock(&debuginfod->lock);
	return path;
}
