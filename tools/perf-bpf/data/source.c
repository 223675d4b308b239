// SPDX-License-Identifier: GPL-2.0-only
#include "data/source.h"

#include <fcntl.h>
#include <poll.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "data/folder.h"

#define SPOOL_CHUNK (256 * KiB)

static int open_failed(const char *path, int err)
{
	const char *fix = "name a recording with -i FILE";

	if (err == -ENOENT)
		fix = "make one with 'perf bpf record', or name another with -i FILE";
	else if (err == -EACCES)
		fix = "recordings are private to whoever made them, so use sudo or chown";
	return pr_fail(err, "cannot open %s: %s; %s", path, strerror(-err), fix);
}

int source__open(struct source *source)
{
	int given = source->fd;

	source->fd = -1;
	if (source->memory) {
		source->is_seekable = true;
		return 0;
	}
	if (fd_limit__check(1))
		return -EMFILE;

	source->fd = source->path ? open(source->path, O_RDONLY | O_CLOEXEC | O_NOCTTY) :
				    fcntl(given, F_DUPFD_CLOEXEC, 0);
	if (source->fd < 0 || fstat(source->fd, &source->stat))
		return open_failed(source->name, last_error());
	if (S_ISDIR(source->stat.st_mode))
		return source__open_folder(source);
	if (isatty(source->fd))
		return pr_fail(-EINVAL, "%s is a terminal; pipe a recording in, or use -i FILE",
			       source->name);

	source->is_seekable = S_ISREG(source->stat.st_mode);
	if (source->is_seekable) {
		source->base = max(lseek(source->fd, 0, SEEK_CUR), 0);
		source->size = source->stat.st_size - min(source->base, (u64)source->stat.st_size);
	}
	return 0;
}

void source__close(struct source *source)
{
	close_fd(&source->fd);
}

ssize_t source__read(const struct source *source, void *data, size_t size, u64 offset)
{
	ssize_t n;

	if (source->memory) {
		offset = min(offset, source->size);
		n = min(size, source->size - offset);
		memcpy(data, (const u8 *)source->memory + offset, n);
	} else if (source->is_seekable) {
		n = TEMP_FAILURE_RETRY(pread(source->fd, data, size, source->base + offset));
		if (!n && size && offset < source->size)
			return pr_fail(-ESTALE,
				       "%s shrank while it was being read; try again when nothing writes to it",
				       source->name);
	} else {
		n = TEMP_FAILURE_RETRY(read(source->fd, data, size));
	}
	return n < 0 ? pr_fail(last_error(), "cannot read %s: %m", source->name) : n;
}

ssize_t source__read_full(const struct source *source, void *data, size_t size, u64 offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t n = source__read(source, (u8 *)data + done, size - done, offset + done);

		if (n < 0)
			return n;
		if (!n)
			break;
		done += n;
	}
	return done;
}

bool source__is_ready(const struct source *source)
{
	struct pollfd wanted = { .fd = source->fd, .events = POLLIN };

	return source->is_seekable || poll(&wanted, 1, 0) != 0;
}

int source__spool(struct source *source, const void *start, size_t size)
{
	int fd __autoclose = file__open_temporary();
	int err = fd < 0 ? fd : file__write_all(fd, start, size);
	char *chunk __autofree = malloc(SPOOL_CHUNK);
	ssize_t n = size;

	if (!chunk)
		return -ENOMEM;
	for (; !err && n; err = file__write_all(fd, chunk, n)) {
		source->size += n;
		n = source__read_full(source, chunk, SPOOL_CHUNK, source->size);
		if (n < 0)
			return n;
	}
	if (err)
		return pr_fail(err,
			       "cannot keep a copy of %s in %s: %s; set TMPDIR, or use -i FILE",
			       source->name, file__temporary_folder(), strerror(-err));

	source->is_seekable = true;
	return dup3(fd, source->fd, O_CLOEXEC) < 0 ? last_error() : 0;
}
