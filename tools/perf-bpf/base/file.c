// SPDX-License-Identifier: GPL-2.0-only
#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/log.h"

#define AT_POSITION U64_MAX
#define READ_SIZE (64 * KiB)

int file__open_regular_at(int dir, const char *path, int flags)
{
	struct stat st;
	int fd;

	if (fstatat(dir, path, &st, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0))
		return last_error();
	if (S_ISLNK(st.st_mode))
		return -ELOOP;
	if (!S_ISREG(st.st_mode))
		return S_ISDIR(st.st_mode) ? -EISDIR : -EINVAL;

	/* O_NONBLOCK, in case it has become a FIFO since. */
	fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
	return fd < 0 ? last_error() : fd;
}

int file__open_regular(const char *path)
{
	return file__open_regular_at(AT_FDCWD, path, 0);
}

int file__pwrite_all(int fd, const void *data, size_t size, u64 offset)
{
	for (size_t done = 0; done < size;) {
		const u8 *from = (const u8 *)data + done;
		ssize_t n = offset == AT_POSITION ? write(fd, from, size - done) :
						    pwrite(fd, from, size - done, offset + done);

		if (n < 0 && errno == EINTR)
			continue;
		if (n <= 0)
			return n ? last_error() : -ENOSPC;
		done += n;
	}
	return 0;
}

int file__open_temporary(void)
{
	int fd = open(file__temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	return fd < 0 ? last_error() : fd;
}

int file__write_all(int fd, const void *data, size_t size)
{
	return file__pwrite_all(fd, data, size, AT_POSITION);
}

ssize_t file__pread_full(int fd, void *data, size_t size, u64 offset)
{
	size_t done = 0;

	while (done < size) {
		u8 *to = (u8 *)data + done;
		ssize_t n = offset == AT_POSITION ? read(fd, to, size - done) :
						    pread(fd, to, size - done, offset + done);

		if (n < 0 && errno == EINTR)
			continue;
		if (n < 0)
			return last_error();
		if (!n)
			break;
		done += n;
	}
	return done;
}

ssize_t file__read_full(int fd, void *data, size_t size)
{
	return file__pread_full(fd, data, size, AT_POSITION);
}

int file__read_fd(int fd, struct buf *to)
{
	ssize_t n;

	do {
		if (!buf__make_room(to, READ_SIZE))
			return to->err;
		n = file__read_full(fd, to->data + to->len, READ_SIZE);
		if (n < 0)
			return n;
		to->len += n;
	} while (n == READ_SIZE);
	return 0;
}

int file__read(const char *path, struct buf *to)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? last_error() : file__read_fd(fd, to);
}

int file__read_line(const char *path, char *line, size_t size)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t n = fd < 0 ? last_error() : file__read_full(fd, line, size - 1);

	if (n < 0)
		return n;
	line[n] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return 0;
}
