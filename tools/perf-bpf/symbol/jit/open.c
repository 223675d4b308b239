// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/open.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "symbol/locate/locate.h"

/* Start times are compared with the times of files in whole seconds. */
#define START_TIME_ERROR_SEC 1

#define refuse(search, fmt, ...) \
	log__print((search)->is_quiet ? LOG_DEBUG : LOG_WARNING, fmt, __VA_ARGS__)

/* Its folder in procfs. A process that is younger than the recording has only got the same pid. */
static int open_running(const struct jit_search *search)
{
	const struct perf_env *env = search->env;
	struct origin origin = origin__of(env);
	int process_fd __autoclose = -1;
	struct process_origin start;
	char path[32];

	if (!origin__may_be_here(&origin))
		return -ESRCH;
	snprintf(path, sizeof(path), "/proc/%u", search->pid);
	process_fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (process_fd < 0 || !process__origin(process_fd, &start) ||
	    (env->file_modified &&
	     (time_t)(start.started / NSEC_PER_SEC) > env->file_modified + START_TIME_ERROR_SEC))
		return -ESRCH;
	return take_fd(&process_fd);
}

static int open_folder_in_root(int process, const char *path)
{
	struct open_how how = { O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int root __autoclose = openat(process, "root", O_PATH | O_CLOEXEC);
	int fd = root < 0 ? -1 : (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	return fd < 0 ? last_error() : fd;
}

static bool is_trusted(const struct jit_search *search, int process, uid_t owner)
{
	const u32 *recorded = facts__jit_user(&search->env->facts, search->pid);
	struct origin origin = origin__of(search->env);
	struct stat st;

	/* Whoever owns the recording could put any names into it anyway. */
	if (uid__is_root_or_self(owner) || owner == search->env->file_owner)
		return true;

	/* Another machine's pids and uids mean nothing here. */
	if (!origin__may_be_here(&origin))
		return false;
	return recorded ? *recorded == owner : !fstat(process, &st) && st.st_uid == owner;
}

/* Judges the file that was opened, since its path can be made to lead elsewhere at any time. */
static bool may_use(const struct jit_search *search, int process, const struct stat *st,
		    const char *path)
{
	if (!is_trusted(search, process, st->st_uid))
		refuse(search,
		       "%s is not used: its owner, uid %u, is not known to have run process %u; chown it to yourself if you trust it",
		       path, st->st_uid, search->pid);
	else if (st->st_nlink != 1)
		refuse(search,
		       "%s is not used: it is a hard link, which anyone may have made; put a copy in its place",
		       path);
	else if (st->st_mode & S_IWOTH)
		refuse(search,
		       "%s is not used: anyone can write to it; 'chmod o-w' it if you trust it",
		       path);
	else if (st->st_mtime + START_TIME_ERROR_SEC < (time_t)(search->started / NSEC_PER_SEC))
		refuse(search,
		       "%s is not used: it is older than process %u; touch it if it is that process's",
		       path, search->pid);
	else
		return true;
	return false;
}

/* People link to the map in a container. We follow that one link if it is their own, and no more. */
static int open_link_target(const char *path)
{
	int link_fd __autoclose = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int folder __autoclose = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	char target[PATH_MAX] = {};
	struct stat st;

	if (link_fd < 0 || folder < 0 || fstat(link_fd, &st) ||
	    readlinkat(link_fd, "", target, sizeof(target) - 1) < 0)
		return last_error();
	if (!uid__is_root_or_self(st.st_uid) || st.st_nlink != 1)
		return -ELOOP;
	return file__open_regular_at(folder, target, O_NOFOLLOW);
}

/* For a process in a container, an ordinary file of that name is another process's. */
static int open_our_map(const struct jit_search *search, const char *path, bool is_contained)
{
	int fd = file__open_regular_at(AT_FDCWD, path, O_NOFOLLOW);

	if (fd >= 0 && is_contained) {
		close(fd);
		return -ENOENT;
	}
	if (fd == -ELOOP)
		fd = open_link_target(path);
	if (fd == -ELOOP)
		refuse(search,
		       "%s is not used: it is another user's symbolic link, or leads to a second link; put a copy in its place",
		       path);
	return fd;
}

int jit_search__open_map(const struct jit_search *search)
{
	int process_fd __autoclose = open_running(search), fd __autoclose = -1;
	int tmp __autoclose = open_folder_in_root(process_fd, "/tmp");
	u32 own_pid = process__own_pid(process_fd, search->pid);
	bool is_contained = search->is_contained || own_pid != search->pid ||
			    (tmp >= 0 && !folder__is_our_tmp(tmp));
	struct stat st;
	char path[64];

	if (is_contained) {
		snprintf(path, sizeof(path), "/proc/%u/root/tmp/perf-%u.map", search->pid, own_pid);
		fd = file__open_regular_at(tmp, basename(path), O_NOFOLLOW);
	}
	if (fd < 0) {
		snprintf(path, sizeof(path), "/tmp/perf-%u.map", search->pid);
		fd = open_our_map(search, path, is_contained);
	}
	return fd >= 0 && !fstat(fd, &st) && may_use(search, process_fd, &st, path) ? take_fd(&fd) :
										      -1;
}

static int open_in_root(int process, const char *path)
{
	char *folder __autofree = strndup(path, basename(path) - path);
	int dir_fd __autoclose = folder ? open_folder_in_root(process, folder) : -ENOMEM;

	return file__open_regular_at(dir_fd, basename(path), O_NOFOLLOW);
}

int jit_search__open_dump(const struct jit_search *search, const struct jit_marker *marker)
{
	int process_fd __autoclose = search->symfs ? -1 : open_running(search), fd __autoclose = -1;
	struct buf path __autobuf = {};
	struct stat st;

	/* A process that was forked before the recording began has its parent's marker too. */
	if (!marker->time && marker->own_pid != process__own_pid(process_fd, search->pid))
		return -ENOENT;

	buf__printf(&path, "%s%s", search->symfs ?: "", marker->path);
	fd = open_in_root(process_fd, marker->path);
	if (fd < 0)
		fd = file__open_regular_at(AT_FDCWD, buf__string(&path), O_NOFOLLOW);
	if (fd < 0 || fstat(fd, &st))
		return -ENOENT;

	if (!search->symfs && marker->inode && marker->inode != st.st_ino) {
		refuse(search,
		       "%s is not used: it is not the file that process %u wrote; if it is a copy of that, add --symfs /",
		       marker->path, search->pid);
		return -ESTALE;
	}
	return may_use(search, process_fd, &st, buf__string(&path)) ? take_fd(&fd) : -EPERM;
}
