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

/* A copy may be of a file that other users could not reach. */
#define FOLDER_MODE 0700

/* Every file counts as at least this much, which bounds their number too. */
#define MIN_CHARGE (64 * KiB)

/* We leave a tenth of the disk free, or this much if that is less. */
#define SPARE_SPACE (4 * GiB)

struct entry {
	const char *name; /* in INDEX */
	struct timespec used_at;
	u64 size;
};

void store__init(struct store *store, u64 limit)
{
	*store = (struct store){ .dir = -1, .limit = limit, .used = U64_MAX };
	cache__find_root(store->root, NULL);
	clock_gettime(CLOCK_REALTIME_COARSE, &store->opened_at);
}

void store__deinit(struct store *store)
{
	close_fd(&store->dir);
}

/* Under sudo, $HOME may be the user's. They could send our writes anywhere, and not remove our files. */
int store__open(struct store *store)
{
	char parent[PATH_MAX];
	int dir __autoclose = -1;
	struct stat st;

	if (store->dir >= 0)
		return 0;
	if (!*store->root)
		return -ENOENT;

	snprintf(parent, sizeof(parent), "%s", store->root);
	*basename(parent) = '\0';
	if (access(store->root, F_OK) && !stat(*parent ? parent : ".", &st) &&
	    !uid__is_root_or_self(st.st_uid))
		return -EPERM;
	if (mkdir(store->root, FOLDER_MODE) && errno != EEXIST)
		return last_error();

	dir = open(store->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (dir < 0 || fstat(dir, &st))
		return last_error();
	if (st.st_uid != geteuid() || (st.st_mode & S_IWOTH))
		return -EPERM;
	store->dir = take_fd(&dir);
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

static struct cache_name index_name(const char *folder)
{
	struct cache_name name;

	snprintf(name.path, sizeof(name.path), INDEX "/%016llx", hash_string(folder));
	return name;
}

void store__touch(struct store *store, const char *folder)
{
	utimensat(store->dir, index_name(folder).path, NULL, AT_SYMLINK_NOFOLLOW);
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
int store__open_entry(struct store *store, const char *folder)
{
	int fd = make_link(store, index_name(folder).path, "../", folder);

	if (fd < 0)
		return fd;
	store__touch(store, folder);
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

static void remove_entry(struct store *store, const char *name)
{
	char link[PATH_MAX], target[PATH_MAX] = {}, *folder = target + strlen("../"), *slash;

	snprintf(link, sizeof(link), INDEX "/%s", name);
	if (readlinkat(store->dir, link, target, sizeof(target) - 1) < 0 ||
	    !starts_with(target, "../") || strstr(target, "/../"))
		return;

	store__unlink(store, folder);
	visit_files(store, name, true);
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

/* Counts what is used. If @size more would not fit, it frees somewhat more, so that this is rare. */
static int make_room(struct store *store, u64 size)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	ARRAY(struct entry) entries __autofree_array = {};
	u64 used = 0, in_use = 0;
	char path[PATH_MAX];
	struct stat st;

	if (kernfs__list(store->dir, &names, INDEX) == -ENOMEM ||
	    array__reserve(&entries, names.words.nr))
		return -ENOMEM;
	array__for_each(name, &names.words) {
		struct entry entry = { *name, .size = visit_files(store, *name, false) };

		snprintf(path, sizeof(path), INDEX "/%s", *name);
		if (fstatat(store->dir, path, &st, AT_SYMLINK_NOFOLLOW))
			continue;
		entry.used_at = st.st_mtim;
		used += entry.size;
		if (compare_times(entry.used_at, store->opened_at) < 0)
			entries.items[entries.nr++] = entry;
		else
			in_use += entry.size;
	}

	store->used = used;
	if (used + size <= store->limit || in_use + size > store->limit)
		return 0;
	array__sort(&entries, oldest_first);
	array__for_each(entry, &entries) {
		if (store->used + size <= store->limit - store->limit / 10)
			break;
		remove_entry(store, entry->name);
		store->used -= entry->size;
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
	       size + min((u64)fs.f_blocks * fs.f_frsize / 10, SPARE_SPACE);
}

int store__reserve(struct store *store, u64 size)
{
	size = max(size, MIN_CHARGE);
	if (size > store->limit)
		return -EDQUOT;
	if ((store->used == U64_MAX || store->used + size > store->limit) && make_room(store, size))
		return -ENOMEM;
	if (store->used + size > store->limit)
		return -EDQUOT;
	if (!disk_has_room(store, size))
		return -ENOSPC;
	store->used += size;
	return 0;
}
