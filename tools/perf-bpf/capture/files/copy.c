// SPDX-License-Identifier: GPL-2.0-only
#include "capture/files/copy.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <zlib.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/elf/build-id.h"
#include "symbol/elf/elf-file.h"
#include "symbol/locate/cache.h"
#include "symbol/locate/debug-paths.h"
#include "symbol/locate/identity.h"

/* Files are read, and never mapped: their owners may be truncating them. */
#define CHUNK (128 * KiB)

struct copy {
	struct copy_job *job;
	struct store *store;
	char folder[PATH_MAX]; /* of its entry, within the cache */
	u8 *chunks; /* room for two */

	/* For the search for a debug file. */
	const char *link;
	u32 crc;
	int debug;
};

void copy_job__delete(struct copy_job *job)
{
	if (!job)
		return;
	close_fd(&job->file.fd);
	access__deinit(&job->access);
	free(job->path);
	free(job);
}

static int open_leaf(const struct copy *copy, const char *folder, const char *leaf)
{
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "%s/%s", folder, leaf);
	return file__open_regular_at(copy->store->dir, path, 0);
}

/* A stand-in is not in the file, so there is nothing to check. */
static bool has_id(const struct copy *copy, int fd)
{
	struct build_id id;

	return build_id__is_stand_in(&copy->job->id) ||
	       (!build_id__of_fd(&id, fd) && build_id__equal(&id, &copy->job->id));
}

static bool is_same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static int copy_bytes(struct copy *copy, int from, int to, u64 size)
{
	for (u64 at = 0; at < size; at += CHUNK) {
		size_t len = min(size - at, CHUNK);
		int err;

		if (copy->job->is_cancelled)
			return -ECANCELED;
		if (file__pread_full(from, copy->chunks, len, at) != (ssize_t)len)
			return -ESTALE;
		err = file__write_all(to, copy->chunks, len);
		if (err)
			return err;
	}
	return 0;
}

/* The copy's time is the source's time of change, which nobody can set. That spares a later comparison. */
static int fill(struct copy *copy, int from, const struct stat *source, int to)
{
	int err = copy_bytes(copy, from, to, source->st_size);
	struct stat after;

	if (err)
		return err;
	if (fstat(from, &after) || !is_same_time(after.st_mtim, source->st_mtim) ||
	    !has_id(copy, to))
		return -ESTALE;
	return futimens(to, (struct timespec[]){ source->st_ctim, source->st_ctim }) ?
		       last_error() :
		       0;
}

static int add_leaf(struct copy *copy, const char *leaf, int from, const struct stat *source)
{
	int dir_fd __autoclose = -1, to __autoclose = -1;
	bool is_spare = copy->job->file.is_at_path;
	int err = store__reserve(copy->store, source->st_size, is_spare);
	char partial[32];

	if (err)
		return err;
	dir_fd = store__open_entry(copy->store, copy->folder, is_spare);
	if (dir_fd < 0)
		return dir_fd;

	snprintf(partial, sizeof(partial), "partial.%d", gettid());
	unlinkat(dir_fd, partial, 0);
	to = openat(dir_fd, partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (to < 0)
		return last_error();
	err = fill(copy, from, source, to);
	if (!err && renameat(dir_fd, partial, dir_fd, leaf))
		err = last_error();
	if (err) {
		unlinkat(dir_fd, partial, 0);
		copy->store->is_counted = false;
	}
	return err;
}

/* Returns 0 if they are the same, -EEXIST if not, or another negative errno. */
static int compare_with(struct copy *copy, int kept, int from, const struct stat *source)
{
	u8 *ours = copy->chunks, *theirs = ours + CHUNK;
	struct stat st;

	if (fstat(kept, &st) || st.st_size != source->st_size)
		return -EEXIST;
	if (is_same_time(st.st_mtim, source->st_ctim))
		return 0;

	for (u64 at = 0; at < (u64)st.st_size; at += CHUNK) {
		ssize_t len = min(st.st_size - at, CHUNK);

		if (copy->job->is_cancelled)
			return -ECANCELED;
		if (file__pread_full(kept, ours, len, at) != len ||
		    file__pread_full(from, theirs, len, at) != len)
			return -ESTALE;
		if (memcmp(ours, theirs, len) != 0)
			return -EEXIST;
	}
	return 0;
}

/*
 * Of two untrusted files with one path and one id, either may be a forgery. An empty file takes the place
 * of the first, so that neither gives names, in this recording or another.
 */
static void disown(struct copy *copy, const char *leaf)
{
	int dir_fd __autoclose = store__open_entry(copy->store, copy->folder, false);

	if (streq(leaf, "elf")) {
		store__unlink(copy->store, copy->folder);
		unlinkat(dir_fd, "debug", 0);
	}
	unlinkat(dir_fd, leaf, 0);
	mknodat(dir_fd, leaf, S_IFREG | 0600, 0);
}

static int keep_leaf(struct copy *copy, const char *leaf, int from, const struct stat *source)
{
	int kept_fd __autoclose = open_leaf(copy, copy->folder, leaf);
	int err;

	/* perf's entries are hard links, which change when their files are overwritten. */
	if (kept_fd < 0 || (copy->job->file.is_trusted && !has_id(copy, kept_fd)))
		return add_leaf(copy, leaf, from, source);

	store__touch(copy->store, copy->folder);
	err = copy->job->file.is_trusted ? 0 : compare_with(copy, kept_fd, from, source);
	if (err == -EEXIST)
		disown(copy, leaf);
	return err;
}

static bool has_crc(struct copy *copy, int fd, u64 size)
{
	u32 crc = 0;

	for (u64 at = 0; at < size; at += CHUNK) {
		ssize_t len = file__pread_full(fd, copy->chunks, CHUNK, at);

		if (len <= 0 || copy->job->is_cancelled)
			return false;
		crc = crc32_z(crc, copy->chunks, len);
	}
	return crc == copy->crc;
}

static void try_debug_path(void *ctx, const struct debug_path *candidate)
{
	struct copy *copy = ctx;
	const struct found_file *code = &copy->job->file;
	int fd __autoclose = -1;
	struct stat st;

	if (copy->debug >= 0)
		return;
	fd = access__open(&copy->job->access, candidate->path);
	if (fd < 0 || fstat(fd, &st) || !S_ISREG(st.st_mode) ||
	    (u64)st.st_size > copy->store->limit || (st.st_uid && st.st_uid != code->stat.st_uid) ||
	    (st.st_mode & S_IWOTH) ||
	    (st.st_dev == code->stat.st_dev && st.st_ino == code->stat.st_ino))
		return;

	/* Our own DEBUG_ROOT is large, and will still be there for the report. */
	if (!candidate->is_beside && code->is_at_path && file__is_at(candidate->path, &st))
		return;

	if (build_id__is_stand_in(&copy->job->id) ?
		    candidate->is_linked && has_crc(copy, fd, st.st_size) :
		    has_id(copy, fd))
		copy->debug = take_fd(&fd);
}

/* It runs with the process's rights. */
static int find_debug_file(void *ctx)
{
	struct copy *copy = ctx;
	const struct copy_job *job = copy->job;
	struct debug_query query = {
		.id = build_id__is_stand_in(&job->id) ? &(struct build_id){} : &job->id,
		.path = access__inside(&job->access, job->path),
		.link = copy->link,
	};

	debug_paths__visit(&query, try_debug_path, copy);
	return 0;
}

static int keep_debug_file(struct copy *copy)
{
	int kept_fd __autoclose = open_leaf(copy, copy->folder, "elf");
	Elf *elf = elf_begin(kept_fd, ELF_C_READ_MMAP, NULL);
	struct stat st;

	copy->link = elf ? dwelf_elf_gnu_debuglink(elf, &copy->crc) : NULL;
	if (elf && !elf_file__has(&(struct elf_file){ elf }, ".debug_line"))
		access__run(&copy->job->access, find_debug_file, copy);
	elf_end(elf);
	if (copy->debug < 0 || fstat(copy->debug, &st))
		return 0;
	return keep_leaf(copy, "debug", copy->debug, &st);
}

/* It runs with the process's rights. A program can be run by those who may not read it. */
static int check_rights(void *ctx)
{
	const struct copy_job *job = ctx;
	int fd __autoclose = access__reopen(&job->access, job->file.fd);

	return min(fd, 0);
}

/* A trusted entry serves every file with its id, whatever the path and whoever made it. */
static bool has_trusted_entry(struct copy *copy)
{
	struct cache_name link = cache__link(&copy->job->id);
	int kept_fd __autoclose = open_leaf(copy, link.path, "elf");
	char target[PATH_MAX] = {};

	if (kept_fd < 0 || cache__links_to_untrusted(copy->store->root, &copy->job->id) ||
	    !has_id(copy, kept_fd))
		return false;
	if (readlinkat(copy->store->dir, link.path, target, sizeof(target) - 1) > 0 &&
	    starts_with(target, "../../"))
		store__touch(copy->store, target + strlen("../../"));
	return true;
}

static int choose_folder(struct copy *copy)
{
	struct copy_job *job = copy->job;

	/* The name of a memfd can hold anything. */
	if (strstr(job->path, "/.."))
		job->file.is_trusted = false;

	if (!job->file.is_trusted)
		snprintf(copy->folder, PATH_MAX, "%s",
			 cache__untrusted_folder(job->path, &job->id).path);
	else if (snprintf(copy->folder, PATH_MAX, "%s/%s", job->path + strspn(job->path, "/"),
			  build_id__text(&job->id).hex) >= PATH_MAX)
		return -ENAMETOOLONG;
	return 0;
}

int copy_job__run(struct copy_job *job, struct store *store)
{
	u8 *chunks __autofree = malloc(2 * CHUNK);
	struct copy copy = { job, store, .chunks = chunks, .debug = -1 };
	int err = chunks ? store__open(store) : -ENOMEM;

	if (err || has_trusted_entry(&copy))
		return err;
	if (access__run(&job->access, check_rights, job))
		return -EACCES;
	if (!has_id(&copy, job->file.fd))
		return -ESTALE;

	err = choose_folder(&copy) ?: keep_leaf(&copy, "elf", job->file.fd, &job->file.stat);
	if (!err && (job->file.is_trusted || !job->is_id_taken))
		err = store__link(store, copy.folder, &job->id, job->file.is_trusted);
	err = err ?: keep_debug_file(&copy);
	close_fd(&copy.debug);
	return err;
}
