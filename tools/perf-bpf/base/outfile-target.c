// SPDX-License-Identifier: GPL-2.0-only
#include "base/outfile-target.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/vfs.h>

#include "base/data-folder.h"
#include "base/file.h"
#include "base/log.h"

/* As in the kernel. */
#define MAX_SYMLINKS 40

/* These are not in the kernel's headers. */
#define CONFIGFS_MAGIC 0x62656570
#define MQUEUE_MAGIC 0x19800202

int outfile__fail(const char *name, int err)
{
	if (err != -ENOMEM && err != -EPIPE)
		pr_err("cannot write %s: %s; give -o a file that you may write, on a disk with room",
		       name, strerror(-err));
	return err;
}

static int in_use(const struct outfile_target *target)
{
	return pr_fail(-EBUSY, "another process is writing %s; give -o another name", target->name);
}

static bool is_another_user(uid_t owner)
{
	const char *sudo_uid = secure_getenv("SUDO_UID");

	if (!owner || owner == geteuid())
		return false;
	return geteuid() || !sudo_uid || owner != strtoul(sudo_uid, NULL, 10);
}

static int refuse_owner(const struct outfile_target *target, const char *what)
{
	return pr_fail(-EACCES,
		       "%s is %s of another user (uid %u); remove it, or give -o another name",
		       target->path, what, target->st.st_uid);
}

/* The length of @path up to and with its last slash. */
static int folder_length(const char *path)
{
	return basename(path) - path;
}

static int open_folder(const char *path)
{
	char folder[PATH_MAX + 1];

	snprintf(folder, sizeof(folder), "%.*s.", folder_length(path), path);
	return open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static bool is_in_procfs(const char *path)
{
	int folder __autoclose = open_folder(path);
	struct statfs fs;

	return !fstatfs(folder, &fs) && fs.f_type == PROC_SUPER_MAGIC;
}

static bool is_kernel_file(const char *path)
{
	static const u32 kernel_types[] = {
		PROC_SUPER_MAGIC, SYSFS_MAGIC,	      DEBUGFS_MAGIC,	    TRACEFS_MAGIC,
		BPF_FS_MAGIC,	  CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC,  CONFIGFS_MAGIC,
		SECURITYFS_MAGIC, SELINUX_MAGIC,      SMACK_MAGIC,	    EFIVARFS_MAGIC,
		PSTOREFS_MAGIC,	  BINFMTFS_MAGIC,     RDTGROUP_SUPER_MAGIC, MQUEUE_MAGIC,
	};
	struct statfs fs;

	if (statfs(path, &fs))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(kernel_types); i++) {
		if ((u32)fs.f_type == kernel_types[i])
			return true;
	}
	return false;
}

/* Replaces the target's path, which is that of the open @link, with where the link leads. */
static int follow_link(struct outfile_target *target, int link)
{
	char text[PATH_MAX] = {}, *next;

	if (is_another_user(target->st.st_uid))
		return refuse_owner(target, "a symbolic link");

	/* Reading a link is never refused, so ask the kernel whether it would follow this one. */
	if (stat(target->path, &target->st) && errno != ENOENT)
		return pr_fail(last_error(),
			       "cannot follow the symbolic link %s: %m; give -o the file's own name",
			       target->path);

	target->is_descriptor = is_in_procfs(target->path);
	if (target->is_descriptor)
		return 0;

	if (readlinkat(link, "", text, sizeof(text) - 1) < 0)
		return outfile__fail(target->name, last_error());
	if (asprintf(&next, "%.*s%s", text[0] == '/' ? 0 : folder_length(target->path),
		     target->path, text) < 0)
		return -ENOMEM;
	free(target->path);
	target->path = next;
	return 0;
}

static int follow_links(struct outfile_target *target)
{
	for (int nr_links = 0; nr_links <= MAX_SYMLINKS; nr_links++) {
		/* Through a descriptor, the owner that we check and the text are of one link. */
		int fd __autoclose = open(target->path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		int err;

		target->exists = fd >= 0;
		if (fd < 0 && errno == ENOENT)
			return 0;
		if (fd < 0 || fstat(fd, &target->st))
			return outfile__fail(target->name, last_error());
		if (!S_ISLNK(target->st.st_mode))
			return 0;

		err = follow_link(target, fd);
		if (err || target->is_descriptor)
			return err;
	}
	return outfile__fail(target->name, -ELOOP);
}

int outfile_target__find(struct outfile_target *target, const char *name)
{
	int err;

	*target = (struct outfile_target){ name, strdup(name) };
	err = target->path ? follow_links(target) : -ENOMEM;
	if (err || !target->exists)
		return err;

	if (S_ISDIR(target->st.st_mode) && !is_data_folder(target->path))
		return outfile__fail(name, -EISDIR);
	if (S_ISFIFO(target->st.st_mode) && !target->is_descriptor &&
	    is_another_user(target->st.st_uid))
		return refuse_owner(target, "a FIFO");
	if (S_ISREG(target->st.st_mode) && is_kernel_file(target->path))
		return pr_fail(-EINVAL,
			       "%s is one of the kernel's own files; give -o a file on a disk",
			       name);
	return 0;
}

void outfile_target__deinit(struct outfile_target *target)
{
	free(take_pointer(target->path));
}

int outfile_target__check_owner(const struct outfile_target *target)
{
	int folder __autoclose = -1;
	struct stat st;

	if (target->is_descriptor || !is_another_user(target->st.st_uid))
		return 0;

	folder = open_folder(target->path);
	if (folder < 0 || fstat(folder, &st))
		return outfile__fail(target->name, last_error());
	if (st.st_mode & (S_IWOTH | S_ISVTX) && st.st_uid != target->st.st_uid)
		return refuse_owner(target, "a file");
	return 0;
}

/* Opening a FIFO waits for its reader, and our caller may have blocked the signals that end us. */
static int open_interruptibly(const char *path, int flags)
{
	sigset_t enders, before;
	int fd;

	sigemptyset(&enders);
	sigaddset(&enders, SIGINT);
	sigaddset(&enders, SIGTERM);
	sigaddset(&enders, SIGHUP);

	pthread_sigmask(SIG_UNBLOCK, &enders, &before);
	fd = open(path, flags);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return fd;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_uid == b->st_uid &&
	       (a->st_mode & S_IFMT) == (b->st_mode & S_IFMT);
}

/* A file system that has no locks is no reason to refuse. */
static bool try_lock(int fd, int flags)
{
	return !flock(fd, (flags & O_APPEND ? LOCK_SH : LOCK_EX) | LOCK_NB) || errno != EWOULDBLOCK;
}

int outfile_target__open(const struct outfile_target *target, int flags)
{
	struct stat opened, named;
	int fd;

	flags |= S_ISDIR(target->st.st_mode) ? O_DIRECTORY : O_WRONLY;
	flags |= O_CLOEXEC | O_NOCTTY | (target->is_descriptor ? 0 : O_NOFOLLOW);
	if (S_ISFIFO(target->st.st_mode))
		fd = open_interruptibly(target->path, flags);
	else
		fd = open(target->path, flags | (S_ISREG(target->st.st_mode) ? O_NONBLOCK : 0));
	if (fd < 0)
		return outfile__fail(target->name, last_error());

	/* The name may have gone to another file before we opened it, or before we had the lock. */
	if (!fstat(fd, &opened) && is_same_file(&opened, &target->st) &&
	    (!(S_ISREG(opened.st_mode) || S_ISDIR(opened.st_mode)) || target->is_descriptor ||
	     try_lock(fd, flags)) &&
	    !stat(target->path, &named) && is_same_file(&named, &opened))
		return fd;
	close(fd);
	return in_use(target);
}

int outfile_target__create(const struct outfile_target *target, int flags, mode_t mode)
{
	int fd = open(target->path, flags | O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0)
		return errno == EEXIST ? in_use(target) : outfile__fail(target->name, last_error());
	if (try_lock(fd, flags))
		return fd;
	close(fd);
	return in_use(target);
}

int outfile_target__create_folder(const struct outfile_target *target, mode_t mode)
{
	struct stat st;
	int fd;

	if (mkdir(target->path, mode))
		return errno == EEXIST ? in_use(target) : outfile__fail(target->name, last_error());
	fd = open(target->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return outfile__fail(target->name, last_error());

	/* The name may have gone to another folder since. */
	if (!fstat(fd, &st) && !is_another_user(st.st_uid) && try_lock(fd, 0))
		return fd;
	close(fd);
	return in_use(target);
}
