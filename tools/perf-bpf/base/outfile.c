// SPDX-License-Identifier: GPL-2.0-only
#include "base/outfile.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "base/data-folder.h"
#include "base/file.h"
#include "base/log.h"
#include "base/outfile-target.h"

#define PRIVATE_MODE 0600
#define PUBLIC_MODE 0666
#define FOLDER_MODE 0700

/* A discarded file is freed at once, unless the disk has this many times its size to spare. */
#define AMPLE_ROOM_FACTOR 10

#define __autotarget __cleanup(outfile_target__deinit)

static int rename_file(const char *from, const char *to)
{
	if (!rename(from, to))
		return 0;
	return pr_fail(last_error(), "cannot rename %s to %s: %m; give -o another name", from, to);
}

/* Creates an empty private file in the folder of @path. Returns its descriptor. */
static int create_temporary(const char *path, char **temporary)
{
	int fd;

	if (asprintf(temporary, "%.*s.perf-bpf.XXXXXX", (int)(basename(path) - path), path) < 0) {
		*temporary = NULL;
		return -ENOMEM;
	}
	fd = mkostemp(*temporary, O_CLOEXEC);
	if (fd >= 0)
		return fd;
	fd = last_error();
	free(take_pointer(*temporary));
	return fd;
}

/* Moves the file at @path, if there is one, to a temporary name until the commit deletes it. */
static int discard(struct outfile *out, const char *path)
{
	char *temporary __autofree = NULL;
	int fd __autoclose = create_temporary(path, &temporary);
	int err;

	if (!temporary)
		return fd;

	/* A folder can only take the place of another. */
	if (is_data_folder(path) && (unlink(temporary) || mkdir(temporary, FOLDER_MODE)))
		return last_error();
	if (!rename(path, temporary)) {
		out->discarded_path = take_pointer(temporary);
		return 0;
	}
	err = last_error();
	remove(temporary);
	return err == -ENOENT ? 0 : err;
}

static int keep_as_old(struct outfile *out, const char *path)
{
	struct buf name __autobuf = {};
	int err;

	buf__printf(&name, "%s.old", path);
	out->old_path = name.err ? NULL : strdup(buf__string(&name));
	if (!out->old_path)
		return -ENOMEM;

	err = discard(out, out->old_path);
	if (!err && rename(path, out->old_path))
		err = last_error();
	if (!err)
		return 0;

	if (out->discarded_path)
		rename(out->discarded_path, out->old_path);
	free(take_pointer(out->discarded_path));
	free(take_pointer(out->old_path));
	return pr_fail(err, "cannot rename %s to %s.old: %s; give -o another name", path, path,
		       strerror(err == -ENOTDIR ? EISDIR : -err));
}

static int create_folder(struct outfile *out, const struct outfile_target *target)
{
	int folder = outfile_target__create_folder(target, FOLDER_MODE);

	if (folder < 0)
		return folder;
	out->folder = folder;
	out->is_new = true;
	out->fd = openat(folder, DATA_FOLDER_MAIN, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			 PRIVATE_MODE);
	return out->fd < 0 ? outfile__fail(target->name, last_error()) : out->fd;
}

int outfile__create_part(struct outfile *out, u32 number)
{
	char name[32];
	int fd;

	snprintf(name, sizeof(name), DATA_FOLDER_MAIN ".%u", number);
	fd = openat(out->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	return fd < 0 ? outfile__fail(out->path, last_error()) : fd;
}

static int create(struct outfile *out, const struct outfile_target *target,
		  const struct outfile_opts *opts)
{
	int fd = opts->is_folder ?
			 create_folder(out, target) :
			 outfile_target__create(target, opts->appends ? O_APPEND : 0,
						opts->is_private ? PRIVATE_MODE : PUBLIC_MODE);

	/* Another process took the name just now, and putting the old file back would undo its work. */
	if (fd == -EBUSY)
		outfile__commit(out);
	if (fd < 0)
		return fd;

	out->fd = fd;
	out->is_regular = out->is_new = true;
	return 0;
}

static int open_existing(struct outfile *out, const struct outfile_target *target,
			 const struct outfile_opts *opts)
{
	bool is_regular = S_ISREG(target->st.st_mode);
	int fd = is_regular ? outfile_target__check_owner(target) : 0;

	fd = fd ?: outfile_target__open(target, opts->appends ? O_APPEND : 0);
	if (fd < 0)
		return fd;

	out->fd = fd;
	out->is_regular = is_regular;
	out->is_descriptor = target->is_descriptor;
	out->was_empty = is_regular && !target->st.st_size && opts->is_private;
	out->needs_truncating = is_regular && target->st.st_size && !opts->appends;
	return opts->is_private && out->needs_truncating ? outfile__commit(out) : 0;
}

/*
 * Changing a file's mode does not make it private, since its owner can change it back and anyone
 * may have it open already. So we leave that file as it is, and give its name to a new one.
 */
static int replace_existing(struct outfile *out, struct outfile_target *target,
			    const struct outfile_opts *opts)
{
	int lock __autoclose = -1;
	int err;

	/* One that we may not write can still be renamed, but not locked. */
	if (!faccessat(AT_FDCWD, target->path, W_OK, AT_EACCESS)) {
		lock = outfile_target__open(target, 0);
		if (lock < 0)
			return lock;
	}

	if (opts->keeps_old && (target->st.st_size || S_ISDIR(target->st.st_mode))) {
		/* As in perf, a symbolic link is what becomes old, and its file stays where it is. */
		free(target->path);
		target->path = strdup(target->name);
		err = target->path ? keep_as_old(out, target->path) : -ENOMEM;
		return err ?: create(out, target, opts);
	}

	err = target->st.st_size ? outfile_target__check_owner(target) : 0;
	if (err)
		return err;
	err = discard(out, target->path);
	return err ? outfile__fail(target->name, err) : create(out, target, opts);
}

/* As mktemp(1) makes them. */
static bool is_private_and_empty(const struct stat *st)
{
	return st->st_uid == geteuid() && !(st->st_mode & 077) && !st->st_size;
}

int outfile__open(struct outfile *out, const char *path, const struct outfile_opts *opts)
{
	struct outfile_target target __autotarget;
	int err = outfile_target__find(&target, path);
	bool is_regular = S_ISREG(target.st.st_mode), is_folder = S_ISDIR(target.st.st_mode);

	*out = NO_OUTFILE;
	if (err)
		return err;
	if (is_folder && !opts->keeps_old)
		return outfile__fail(path, -EISDIR);
	if (target.is_descriptor && opts->is_folder)
		return pr_fail(-EINVAL,
			       "%s is a descriptor, and this writes a folder; give -o a name",
			       path);
	if (target.exists && !is_regular && !is_folder && opts->needs_regular)
		return pr_fail(-EINVAL, "%s is not a regular file, and this needs one; use -o FILE",
			       path);

	/* Several processes may append to one file, and any of them may be the one to create it. */
	if (!target.exists && opts->appends) {
		mknod(target.path, S_IFREG | PUBLIC_MODE, 0);
		outfile_target__deinit(&target);
		err = outfile_target__find(&target, path);
		if (err)
			return err;
	}

	if (!target.exists)
		err = create(out, &target, opts);
	else if (is_folder || opts->is_folder ||
		 (opts->is_private && is_regular && !target.is_descriptor &&
		  !is_private_and_empty(&target.st)))
		err = replace_existing(out, &target, opts);
	else
		err = open_existing(out, &target, opts);

	out->path = take_pointer(target.path);
	return err;
}

static int remove_file_or_folder(const char *path)
{
	return unlink(path) && (errno != EISDIR || data_folder__remove(path)) ? -1 : 0;
}

/*
 * Freeing a large file takes long enough to show in a profile, and to overflow the rings, and the
 * commit comes just as a measurement starts. An open descriptor puts that off until we close.
 */
static void delete_discarded(struct outfile *out)
{
	int fd = open(out->discarded_path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct statvfs fs;
	struct stat st;

	if (remove_file_or_folder(out->discarded_path))
		pr_warn("cannot remove %s: %m", out->discarded_path);
	if (fd >= 0 && (fstat(fd, &st) || fstatvfs(fd, &fs) ||
			(u64)fs.f_bavail * fs.f_frsize / AMPLE_ROOM_FACTOR < (u64)st.st_size))
		close_fd(&fd);
	out->discarded_fd = fd;
}

int outfile__commit(struct outfile *out)
{
	if (out->is_committed)
		return 0;
	out->is_committed = true;

	if (out->discarded_path)
		delete_discarded(out);
	if (out->needs_truncating && ftruncate(out->fd, 0))
		return outfile__fail(out->path, last_error());
	return 0;
}

int outfile__rename(struct outfile *out, const char *path)
{
	char *copy = strdup(path);
	int err = copy ? rename_file(out->path, path) : -ENOMEM;

	free(err ? copy : out->path);
	if (!err)
		out->path = copy;
	return err;
}

static void undo(struct outfile *out)
{
	if (out->is_new)
		remove_file_or_folder(out->path);
	if (out->was_empty && ftruncate(out->fd, 0))
		outfile__fail(out->path, last_error());

	if (out->old_path && rename_file(out->old_path, out->path))
		return;
	if (out->discarded_path)
		rename_file(out->discarded_path, out->old_path ?: out->path);
}

int outfile__close(struct outfile *out)
{
	int err = 0;

	if (out->path && !out->is_committed)
		undo(out);
	if (out->fd >= 0 && close(out->fd) && out->is_committed)
		err = outfile__fail(out->path, last_error());

	close_fd(&out->folder);
	close_fd(&out->discarded_fd);
	free(out->path);
	free(out->old_path);
	free(out->discarded_path);
	*out = NO_OUTFILE;
	return err;
}

/* Whether a new file can take this one's place without anybody seeing a difference. */
static bool can_be_replaced(const struct outfile_target *target)
{
	return !target->is_descriptor && target->st.st_uid == geteuid() &&
	       target->st.st_gid == getegid() && target->st.st_nlink == 1 &&
	       getxattr(target->path, "system.posix_acl_access", NULL, 0) < 0;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return PUBLIC_MODE & ~mask;
}

static int write_and_rename(const struct outfile_target *target, const struct buf *contents)
{
	mode_t mode = target->exists ? target->st.st_mode & 0777 : new_file_mode();
	char *temporary __autofree = NULL;
	int fd __autoclose = create_temporary(target->path, &temporary);
	int err;

	if (fd < 0)
		return fd;
	err = file__write_all(fd, contents->data, contents->len);

	/* Some file systems have no modes. */
	if (!err &&
	    ((fchmod(fd, mode) && errno != EPERM) || fsync(fd) || rename(temporary, target->path)))
		err = last_error();
	if (err)
		unlink(temporary);
	return err;
}

/* The end is written first, so that a disk that is too full leaves the old contents whole. */
static int overwrite(int fd, size_t old_size, const struct buf *contents)
{
	size_t common = min(old_size, contents->len);
	int err = file__pwrite_all(fd, contents->data + common, contents->len - common, common);

	if (err)
		return ftruncate(fd, old_size) ? last_error() : err;
	err = file__pwrite_all(fd, contents->data, common, 0);
	if (!err && (ftruncate(fd, contents->len) || fsync(fd)))
		err = last_error();
	return err;
}

/* Signals wait, so that none leaves half a file or a temporary one behind. */
static int save_regular(const struct outfile_target *target, int fd, const struct buf *contents)
{
	sigset_t all, before;
	int err;

	signal(SIGXFSZ, SIG_IGN);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	if (!target->exists || can_be_replaced(target))
		err = write_and_rename(target, contents);
	else
		err = overwrite(fd, target->st.st_size, contents);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return err;
}

int outfile__save(const char *path, const struct buf *contents)
{
	struct outfile_target target __autotarget = {};
	struct outfile out __cleanup(outfile__close) = NO_OUTFILE;
	int err = contents->err ?: outfile_target__find(&target, path);

	if (!err && S_ISDIR(target.st.st_mode))
		return outfile__fail(path, -EISDIR);
	if (!err && target.exists)
		err = open_existing(&out, &target, &(struct outfile_opts){});
	if (err)
		return err;

	if (!target.exists || out.is_regular)
		err = save_regular(&target, out.fd, contents);
	else
		err = file__write_all(out.fd, contents->data, contents->len);
	return err ? outfile__fail(path, err) : 0;
}

int outfile__check(const char *path, const char *input)
{
	struct stat out, in;

	if (stat(path, &out) || stat(input, &in) || out.st_dev != in.st_dev ||
	    out.st_ino != in.st_ino)
		return 0;
	return pr_fail(-EINVAL, "%s is the recording itself; give -o another name", path);
}
