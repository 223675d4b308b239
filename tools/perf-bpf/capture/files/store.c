// SPDX-License-Identifier: GPL-2.0-only
#include "capture/files/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/hash.h"
#include "base/log.h"
#include "capture/system/kernfs.h"
#include "symbol/locate/cache.h"

#define INDEX ".perf-bpf"
#define SPARE_SUFFIX ".spare"
#define SPARE_SHARE 2

/* A copy may be of a file that other users could not reach. */
#define FOLDER_MODE 0700

/* Every file counts as at least this much, which bounds their number too. */
#define MIN_CHARGE (64 * KiB)

/* We leave a tenth of the disk free, or this much if that is less. */
#define FREE_SPACE (4 * GiB)

struct entry {
	const char *name; /* in INDEX */
	struct timespec used_at;
	u64 size;
	bool is_spare;
};

void store__init(struct store *store, u64 limit)
{
	*store = (struct store){ .dir = -1, .limit = limit };
	cache__find_root(store->root, NULL);
	clock_gettime(CLOCK_REALTIME_COARSE, &store->opened_at);
}

void store__deinit(struct store *store)
{
	close_fd(&store->dir);
}

/* Under sudo, $HOME may be the user's. They could send our writes anywhere, and not remove our files. */
static bool could_be_redirected(const char *root)
{
	char parent[PATH_MAX];
	struct stat st;

	snprintf(parent, sizeof(parent), "%s", root);
	for (size_t len = strlen(parent); len > 1 && parent[len - 1] == '/'; len--)
		parent[len - 1] = '\0';
	if (!lstat(parent, &st) && !uid__is_root_or_self(st.st_uid))
		return true;

	*basename(parent) = '\0';
	return !stat(*parent ? parent : ".", &st) &&
	       (!uid__is_root_or_self(st.st_uid) || (st.st_mode & (S_IWOTH | S_ISVTX)) == S_IWOTH);
}

int store__open(struct store *store)
{
	int dir_fd __autoclose = -1;
	struct stat st;

	if (store->dir >= 0)
		return 0;
	if (!*store->root)
		return -ENOENT;
	if (could_be_redirected(store->root))
		return -EPERM;
	if (mkdir(store->root, FOLDER_MODE) && errno != EEXIST)
		return last_error();

	dir_fd = open(store->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir_fd < 0 || fstat(dir_fd, &st))
		return last_error();
	if (st.st_uid != geteuid() || (st.st_mode & (S_IWGRP | S_IWOTH)))
		return -EPERM;
	store->dir = take_fd(&dir_fd);
	return 0;
}

static void make_parents(const struct store *store, const char *path)
{
	char parent[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(parent, sizeof(parent), "%.*s", (int)(slash - path), path);
		mkdirat(store->dir, parent, FOLDER_MODE);
	}
}

static struct cache_name index_name(const char *folder, bool is_spare)
{
	struct cache_name name;

	snprintf(name.path, sizeof(name.path), INDEX "/%016llx%s", hash_string(folder),
		 is_spare ? SPARE_SUFFIX : "");
	return name;
}

bool store__touch(struct store *store, const char *folder)
{
	return !utimensat(store->dir, index_name(folder, false).path, NULL, AT_SYMLINK_NOFOLLOW) ||
	       !utimensat(store->dir, index_name(folder, true).path, NULL, AT_SYMLINK_NOFOLLOW);
}

static int make_link(const struct store *store, const char *link, const char *up,
		     const char *folder)
{
	char target[PATH_MAX];

	if (snprintf(target, sizeof(target), "%s%s", up, folder) >= PATH_MAX)
		return -ENAMETOOLONG;
	make_parents(store, link);
	return symlinkat(target, store->dir, link) && errno != EEXIST ? last_error() : 0;
}

/* It is listed first, so that whatever a killed recorder leaves is counted and removed in time. */
int store__open_entry(struct store *store, const char *folder, bool is_spare)
{
	int fd = 0;

	/* A folder that is there and not listed is perf's, and stays so. */
	if (!store__touch(store, folder) && faccessat(store->dir, folder, F_OK, 0))
		fd = make_link(store, index_name(folder, is_spare).path, "../", folder);
	if (fd < 0)
		return fd;
	make_parents(store, folder);
	if (mkdirat(store->dir, folder, FOLDER_MODE) && errno != EEXIST)
		return last_error();
	fd = openat(store->dir, folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? last_error() : fd;
}

int store__link(struct store *store, const char *folder, const struct build_id *id, bool replaces)
{
	struct cache_name link = cache__link(id);

	if (replaces || faccessat(store->dir, link.path, F_OK, 0))
		unlinkat(store->dir, link.path, 0);
	return make_link(store, link.path, "../../", folder);
}

void store__unlink(struct store *store, const char *folder)
{
	char link[sizeof(struct cache_name)], target[PATH_MAX] = {};
	const char *id = basename(folder);

	snprintf(link, sizeof(link), ".build-id/%.2s/%.40s", id, id + min(strlen(id), 2));
	if (readlinkat(store->dir, link, target, sizeof(target) - 1) > 0 &&
	    starts_with(target, "../../") && streq(target + strlen("../../"), folder))
		unlinkat(store->dir, link, 0);
}

/* Returns what the entry's files count as, and removes them if asked to. */
static u64 visit_files(const struct store *store, const char *name, bool removes)
{
	struct word_list files __cleanup(word_list__deinit) = {};
	char path[PATH_MAX];
	struct stat st;
	u64 size = 0;

	kernfs__list(store->dir, &files, INDEX "/%s", name);
	array__for_each(file, &files.words) {
		snprintf(path, sizeof(path), INDEX "/%s/%s", name, *file);
		if (!fstatat(store->dir, path, &st, AT_SYMLINK_NOFOLLOW))
			size += max((u64)st.st_size, MIN_CHARGE);
		if (removes)
			unlinkat(store->dir, path, 0);
	}
	return max(size, MIN_CHARGE);
}

/* 'perf probe' and 'perf buildid-cache' may add to an entry of ours. */
static bool has_perfs_files(const struct store *store, const char *name)
{
	struct word_list files __cleanup(word_list__deinit) = {};

	kernfs__list(store->dir, &files, INDEX "/%s", name);
	array__for_each(file, &files.words) {
		if (!streq(*file, "elf") && !streq(*file, "debug") &&
		    !starts_with(*file, "partial."))
			return true;
	}
	return false;
}

static void remove_entry(struct store *store, const char *name)
{
	char link[PATH_MAX], target[PATH_MAX] = {}, *folder = target + strlen("../"), *slash;

	snprintf(link, sizeof(link), INDEX "/%s", name);
	if (readlinkat(store->dir, link, target, sizeof(target) - 1) < 0 ||
	    !starts_with(target, "../") || strstr(target, "/../"))
		return;

	if (!has_perfs_files(store, name)) {
		store__unlink(store, folder);
		visit_files(store, name, true);
	}
	while (!unlinkat(store->dir, folder, AT_REMOVEDIR) && (slash = strrchr(folder, '/')))
		*slash = '\0';
	unlinkat(store->dir, link, 0);
}

static int compare_times(struct timespec a, struct timespec b)
{
	return compare(a.tv_sec, b.tv_sec) ?: compare(a.tv_nsec, b.tv_nsec);
}

static int oldest_first(const void *a, const void *b)
{
	return compare_times(((const struct entry *)a)->used_at,
			     ((const struct entry *)b)->used_at);
}

static bool has_room(const struct store *store, struct store_use use, u64 size, bool is_spare)
{
	return use.all + size <= store->limit &&
	       (!is_spare || use.spare + size <= store->limit / SPARE_SHARE);
}

static void add_use(struct store_use *use, s64 size, bool is_spare)
{
	use->all += size;
	use->spare += is_spare ? size : 0;
}

/* Counts what is used. If @size more would not fit, it frees somewhat more, so that this is rare. */
static int make_room(struct store *store, u64 size, bool is_spare)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	ARRAY(struct entry) removable __autofree_array = {};
	struct store_use fixed = {};
	char path[PATH_MAX];
	struct stat st;

	if (kernfs__list(store->dir, &names, INDEX) == -ENOMEM ||
	    array__reserve(&removable, names.words.nr))
		return -ENOMEM;

	store->used = (struct store_use){};
	store->is_counted = true;
	array__for_each(name, &names.words) {
		struct entry entry = { *name, .size = visit_files(store, *name, false),
				       .is_spare = ends_with(*name, SPARE_SUFFIX) };

		snprintf(path, sizeof(path), INDEX "/%s", *name);
		if (fstatat(store->dir, path, &st, AT_SYMLINK_NOFOLLOW))
			continue;
		entry.used_at = st.st_mtim;
		add_use(&store->used, entry.size, entry.is_spare);
		if (compare_times(entry.used_at, store->opened_at) < 0 &&
		    (entry.is_spare || !is_spare))
			removable.items[removable.nr++] = entry;
		else
			add_use(&fixed, entry.size, entry.is_spare);
	}

	if (has_room(store, store->used, size, is_spare) || !has_room(store, fixed, size, is_spare))
		return 0;
	array__sort(&removable, oldest_first);
	array__for_each(entry, &removable) {
		if (has_room(store, store->used, size + store->limit / 10, is_spare))
			break;
		remove_entry(store, entry->name);
		add_use(&store->used, -entry->size, entry->is_spare);
	}
	return 0;
}

static bool disk_has_room(const struct store *store, u64 size)
{
	struct statvfs fs;

	/* Some file systems have no size. */
	if (fstatvfs(store->dir, &fs) || !fs.f_blocks)
		return true;
	return (u64)fs.f_bavail * fs.f_frsize >=
	       size + min((u64)fs.f_blocks * fs.f_frsize / 10, FREE_SPACE);
}

int store__reserve(struct store *store, u64 size, bool is_spare)
{
	size = max(size, MIN_CHARGE);
	if (size > store->limit)
		return -EDQUOT;
	if (!disk_has_room(store, size))
		return -ENOSPC;
	if ((!store->is_counted || !has_room(store, store->used, size, is_spare)) &&
	    make_room(store, size, is_spare))
		return -ENOMEM;
	if (!has_room(store, store->used, size, is_spare))
		return -EDQUOT;
	add_use(&store->used, size, is_spare);
	return 0;
}
