// SPDX-License-Identifier: GPL-2.0-only
#include "output/outfile.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"

int outfile__check(const char *path, const char *input)
{
	struct stat out, in;

	if (stat(path, &out) || stat(input, &in) || out.st_dev != in.st_dev ||
	    out.st_ino != in.st_ino)
		return 0;
	return pr_fail(-EINVAL, "%s is the recording itself; give -o another name", path);
}

static int write_in_place(const char *path, const struct buf *contents)
{
	int fd __autoclose = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? last_error() : file__write_all(fd, contents->data, contents->len);
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static int write_and_rename(const char *path, mode_t mode, const struct buf *contents)
{
	char *temporary __autofree = NULL;
	int fd __autoclose = -1;
	int err;

	if (asprintf(&temporary, "%s.XXXXXX", path) < 0) {
		temporary = NULL;
		return -ENOMEM;
	}
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return last_error();

	err = file__write_all(fd, contents->data, contents->len);

	/* Some file systems have no modes. */
	if (!err && ((fchmod(fd, mode) && errno != EPERM) || fsync(fd) || rename(temporary, path)))
		err = last_error();
	if (err)
		unlink(temporary);
	return err;
}

/* Signals wait, so that none leaves the temporary file behind. */
static int replace(const char *path, mode_t mode, const struct buf *contents)
{
	char *target __autofree = realpath(path, NULL);
	sigset_t all, before;
	int err;

	signal(SIGXFSZ, SIG_IGN);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	err = write_and_rename(target ?: path, mode, contents);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

int outfile__save(const char *path, const struct buf *contents)
{
	int err = contents->err;
	struct stat st;

	if (err)
		return err;

	if (stat(path, &st))
		err = replace(path, new_file_mode(), contents);
	else if (S_ISREG(st.st_mode))
		err = replace(path, st.st_mode & 0777, contents);
	else
		err = write_in_place(path, contents);

	if (err && err != -ENOMEM && err != -EPIPE)
		pr_err("cannot write %s: %s; give -o a file that you may write, on a disk with room",
		       path, strerror(-err));
	return err;
}
