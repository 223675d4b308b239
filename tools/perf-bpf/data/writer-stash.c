// SPDX-License-Identifier: GPL-2.0-only
#include "data/writer-stash.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"

#define MAX_IN_MEMORY (512 * KiB)

void stash__deinit(struct stash *stash)
{
	if (stash->has_file)
		close(stash->fd);
	id_set__deinit(&stash->ids);
	buf__deinit(&stash->recent);
	*stash = (struct stash){};
}

static int open_nameless(const char *prefix, const char *more)
{
	char path[PATH_MAX];
	int fd;

	if (snprintf(path, sizeof(path), "%s%s.XXXXXX", prefix, more) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return last_error();
	unlink(path);
	return fd;
}

static int spill(struct stash *stash, const char *path)
{
	int err;

	if (!stash->has_file) {
		stash->fd = starts_with(path, "/dev/") ? -1 : open_nameless(path, "");
		if (stash->fd < 0)
			stash->fd = open_nameless(getenv("TMPDIR") ?: "/var/tmp", "/perf-bpf");
		if (stash->fd < 0)
			return stash->fd;
		stash->has_file = true;
	}
	err = file__write_all(stash->fd, stash->recent.data, stash->recent.len);
	stash->recent.len = 0;
	return err;
}

int stash__add(struct stash *stash, const void *entry, size_t size, const char *path)
{
	buf__add(&stash->recent, entry, size);
	stash->size += size;
	return stash->recent.len > MAX_IN_MEMORY ? spill(stash, path) : stash->recent.err;
}

int stash__copy_to(const struct stash *stash, int fd)
{
	u64 spilled = stash->size - stash->recent.len;
	char *chunk __autofree = malloc(MAX_IN_MEMORY);
	int err = chunk ? 0 : -ENOMEM;

	for (u64 at = 0; !err && at < spilled; at += MAX_IN_MEMORY) {
		ssize_t size = min(spilled - at, MAX_IN_MEMORY);

		if (file__pread_full(stash->fd, chunk, size, at) != size)
			return -EIO;
		err = file__write_all(fd, chunk, size);
	}
	return err ?: file__write_all(fd, stash->recent.data, stash->recent.len);
}
