// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/private-cache.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"

static bool is_ours(const char *folder)
{
	struct stat status;

	return folder && folder[0] == '/' && !stat(folder, &status) && status.st_uid == geteuid();
}

/* Under sudo, these variables may still name the folders of whoever called it. */
static bool choose_parent(char *parent, size_t size)
{
	const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	const struct passwd *user;

	if (chosen && chosen[0] == '/')
		mkdir(chosen, 0700);
	if (is_ours(chosen))
		return snprintf(parent, size, "%s", chosen) < (int)size;

	if (!is_ours(home)) {
		user = getpwuid(geteuid());
		home = user ? user->pw_dir : NULL;
	}
	if (!is_ours(home) || snprintf(parent, size, "%s/.cache", home) >= (int)size)
		return false;
	mkdir(parent, 0700);
	return true;
}

/* Anyone who can write to a parent folder that is not sticky can replace ours with their own. */
static bool has_safe_ancestors(const char *path)
{
	char folder[PATH_MAX];
	struct stat status;

	snprintf(folder, sizeof(folder), "%s", path);
	for (char *slash; (slash = strrchr(folder, '/')) != folder;) {
		*slash = '\0';
		if (stat(folder, &status) || (status.st_uid && status.st_uid != geteuid()))
			return false;
		if (!(status.st_mode & S_ISVTX) &&
		    (status.st_mode & (S_IWOTH | (status.st_gid == getegid() ? 0 : S_IWGRP))))
			return false;
	}
	return true;
}

static char *open_lasting(void)
{
	char parent[PATH_MAX], folder[PATH_MAX + 32];
	char *path __autofree = NULL;
	struct stat status;

	if (!choose_parent(parent, sizeof(parent)))
		return NULL;
	snprintf(folder, sizeof(folder), "%s/perf-bpf", parent);
	mkdir(folder, 0700);
	snprintf(folder, sizeof(folder), "%s/perf-bpf/scriptlets", parent);
	mkdir(folder, 0700);

	path = realpath(folder, NULL);
	if (!path || stat(path, &status) || !S_ISDIR(status.st_mode) ||
	    faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		return NULL;
	if (status.st_uid == geteuid() && !(status.st_mode & 077) && has_safe_ancestors(path))
		return take_pointer(path);

	pr_warn("not using %s, which is not private to this user; remove it, or set XDG_CACHE_HOME",
		folder);
	return NULL;
}

int private_cache__open(struct private_cache *cache)
{
	const char *parent = getenv("TMPDIR");
	char folder[PATH_MAX];

	*cache = (struct private_cache){ .path = open_lasting() };
	if (cache->path)
		return 0;

	parent = parent && parent[0] == '/' ? parent : "/tmp";
	snprintf(folder, sizeof(folder), "%s/perf-bpf-XXXXXX", parent);
	if (!mkdtemp(folder))
		return pr_fail(last_error(),
			       "cannot make a folder in %s to compile in: %m; set XDG_CACHE_HOME or TMPDIR",
			       parent);
	*cache = (struct private_cache){ strdup(folder), true };
	return cache->path ? 0 : -ENOMEM;
}

static int remove_entry(const char *path, const struct stat *status __unused_arg,
			int kind __unused_arg, struct FTW *place __unused_arg)
{
	return remove(path);
}

void private_cache__close(struct private_cache *cache)
{
	if (cache->path && cache->is_temporary)
		nftw(cache->path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	free(take_pointer(cache->path));
}

int private_cache__save(const char *path, const struct buf *contents)
{
	char draft[PATH_MAX + 8];
	int fd __autoclose = -1;
	int err;

	if (contents->err)
		return contents->err;

	snprintf(draft, sizeof(draft), "%s.XXXXXX", path);
	fd = mkostemp(draft, O_CLOEXEC);
	err = fd < 0 ? last_error() : file__write_all(fd, contents->data, contents->len);
	if (!err && rename(draft, path))
		err = last_error();
	if (!err)
		return 0;

	unlink(draft);
	return pr_fail(err, "cannot write %s: %s; make room, or set XDG_CACHE_HOME", path,
		       strerror(-err));
}
