// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Finds, makes, checks and locks the attr map. */
#include <linux/magic.h>
#include <mntent.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <time.h>

#include "internal.h"

#define USUAL_BPFFS "/sys/fs/bpf"

/* perf makes 16, but uses a map of any size. */
#define NR_ENTRIES 256

#define DEFAULT_LOCK_TIMEOUT_MS 10000
#define LOCK_RETRY_US 2000

static bool is_bpffs(const char *path)
{
	struct statfs fs;

	return !statfs(path, &fs) && (__u32)fs.f_type == BPF_FS_MAGIC;
}

static bool name_map_in(char *path, const char *root)
{
	return is_bpffs(root) &&
	       snprintf(path, PATH_MAX, "%s/" BPF_PERF_DEFAULT_ATTR_MAP_PATH, root) < PATH_MAX;
}

/* Of several mounts, the one that has the map already, or else the first. */
static bool search_mounts(char *path)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char strings[2 * PATH_MAX], candidate[PATH_MAX];
	bool found = false, exists = false;
	struct mntent mount;

	if (!mounts)
		return false;
	while (!exists && getmntent_r(mounts, &mount, strings, sizeof(strings))) {
		if (strcmp(mount.mnt_type, "bpf") || !name_map_in(candidate, mount.mnt_dir))
			continue;
		exists = !access(candidate, F_OK);
		if (exists || !found)
			memcpy(path, candidate, PATH_MAX);
		found = true;
	}
	endmntent(mounts);
	return found;
}

static int locate(struct bperf_attr_map *map, const char *path, struct bperf_error *error)
{
	if (path && snprintf(map->path, PATH_MAX, "%s", path) >= PATH_MAX)
		return bperf_fail(error, BPERF_STEP_ATTR_MAP, -ENAMETOOLONG,
				  "the attr map's path is too long; name another");

	/* perf looks in the usual place alone. */
	if (path || name_map_in(map->path, USUAL_BPFFS) || search_mounts(map->path))
		return 0;
	return bperf_fail(error, BPERF_STEP_BPFFS, -ENODEV,
			  "no bpffs is mounted; run 'mount -t bpf bpf " USUAL_BPFFS "'");
}

static int incompatible(const struct bperf_attr_map *map, const char *why,
			struct bperf_error *error)
{
	return bperf_fail(error, BPERF_STEP_ATTR_MAP, -EPROTO,
			  "%.300s is not a compatible attr map: %s; remove it, or name another",
			  map->path, why);
}

static int check(struct bperf_attr_map *map, struct bperf_error *error)
{
	struct bpf_map_info info = {};
	char sizes[96];

	/* The info call takes programs and links too. This one tells us if it is not a map. */
	if ((bpf_map_get_next_key(map->fd, NULL, NULL) && errno == EINVAL) ||
	    get_info(map->fd, &info, sizeof(info)) || info.type != BPF_MAP_TYPE_HASH)
		return incompatible(map, "it is not a hash map", error);

	if (info.key_size < PERF_ATTR_SIZE_VER0 || info.key_size > MAX_KEY_SIZE ||
	    info.value_size != sizeof(struct perf_event_attr_map_entry)) {
		snprintf(sizes, sizeof(sizes), "its keys have %u bytes and its values %u",
			 info.key_size, info.value_size);
		return incompatible(map, sizes, error);
	}

	map->key_size = info.key_size;
	map->max_entries = info.max_entries;
	return 0;
}

static int open_pinned(struct bperf_attr_map *map, struct bperf_error *error)
{
	int err;

	map->fd = bpf_obj_get(map->path);
	if (map->fd >= 0)
		return check(map, error);

	err = -errno;
	if (err == -EACCES && !access(map->path, R_OK | W_OK))
		return incompatible(map, "it is not a pinned BPF object", error);
	return bperf_fail(error, BPERF_STEP_ATTR_MAP, err, "cannot open %.300s: %s; %s", map->path,
			  strerror(-err),
			  err == -ENOENT ? "no counter has been shared there yet" :
					   "sharing takes root, and a path in bpffs");
}

static int create(const struct bperf_attr_map *map, __u32 key_size, struct bperf_error *error)
{
	int fd __autoclose = bpf_map_create(BPF_MAP_TYPE_HASH, BPF_PERF_DEFAULT_ATTR_MAP_PATH,
					    key_size ?: bperf_key__best_size(),
					    sizeof(struct perf_event_attr_map_entry), NR_ENTRIES,
					    NULL);

	if (fd < 0)
		return bperf_refused(error, BPERF_STEP_ATTR_MAP, -errno, "make the attr map");

	/* If another user was quicker, theirs will do. */
	if (!bpf_obj_pin(fd, map->path) || errno == EEXIST)
		return 0;
	return bperf_fail(error, BPERF_STEP_ATTR_MAP, -errno,
			  "cannot pin the attr map at %.300s: %m; name a path in a writable bpffs",
			  map->path);
}

static __u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

/* Only a signal could end a flock() that waits, and the signals are not a library's to use. */
static int take_lock(const struct bperf_attr_map *map, __u32 timeout_ms, struct bperf_error *error)
{
	__u64 deadline = now_ms() + timeout_ms;

	while (flock(map->fd, LOCK_EX | LOCK_NB)) {
		if (errno != EWOULDBLOCK)
			return bperf_fail(error, BPERF_STEP_LOCK, -errno,
					  "cannot lock %.300s: %m; try again", map->path);
		if (now_ms() >= deadline)
			return bperf_fail(error, BPERF_STEP_LOCK, -ETIMEDOUT,
					  "timed out after %u ms waiting for the lock on %.300s; "
					  "'lslocks' shows who holds it",
					  timeout_ms, map->path);
		usleep(LOCK_RETRY_US);
	}
	return 0;
}

int bperf_attr_map__lock(struct bperf_attr_map *map, const struct bperf_opts *opts,
			 struct bperf_error *error)
{
	int err;

	map->fd = -1;
	err = locate(map, opts->attr_map, error) ?: open_pinned(map, error);
	if (err == -ENOENT)
		err = create(map, opts->key_size, error) ?: open_pinned(map, error);
	return err ?: take_lock(map, opts->lock_timeout_ms ?: DEFAULT_LOCK_TIMEOUT_MS, error);
}

/* Closing is not enough if another thread has forked meanwhile. */
void bperf_attr_map__unlock(struct bperf_attr_map *map)
{
	if (map->fd >= 0)
		flock(map->fd, LOCK_UN);
	close_fd(&map->fd);
}

int bperf_attr_map__check(const char *path, struct bperf_error *error)
{
	struct bperf_attr_map map = { .fd = -1 };
	int err = locate(&map, path, error) ?: open_pinned(&map, error);

	close_fd(&map.fd);
	return err ?: (int)map.key_size;
}
