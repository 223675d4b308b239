/* SPDX-License-Identifier: GPL-2.0-only */
/* All return a negative errno and print nothing: only the caller knows what the file was for. */
#ifndef PERF_BPF_BASE_FILE_H
#define PERF_BPF_BASE_FILE_H

#include <sys/types.h>
#include <unistd.h>

#include "base/buf.h"

static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#define __autoclose __cleanup(close_fd)

/* As take_pointer() does. */
static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Whether files of this owner can be trusted in a folder that everyone can write to. */
static inline bool uid__is_root_or_self(uid_t uid)
{
	return !uid || uid == geteuid();
}

/* For paths that a recording names: never opens a FIFO or a device, which could hang or act. */
int file__open_regular(const char *path);

/* Likewise, as openat() does. With O_NOFOLLOW in @flags, a symbolic link gives -ELOOP. */
int file__open_regular_at(int dir, const char *path, int flags);

/* An empty file without a name, in file__temporary_folder(). */
int file__open_temporary(void);

static inline const char *file__temporary_folder(void)
{
	return getenv("TMPDIR") ?: "/tmp";
}

int file__write_all(int fd, const void *data, size_t size);
int file__pwrite_all(int fd, const void *data, size_t size, u64 offset);

/* Return the bytes read, which are fewer than @size only at the end of the file. */
ssize_t file__read_full(int fd, void *data, size_t size);
ssize_t file__pread_full(int fd, void *data, size_t size, u64 offset);

/* Add all that the file holds to @to. */
int file__read_fd(int fd, struct buf *to);
int file__read(const char *path, struct buf *to);

/* The first line of a small file in procfs or sysfs, without its newline. */
int file__read_line(const char *path, char *line, size_t size);

#endif
