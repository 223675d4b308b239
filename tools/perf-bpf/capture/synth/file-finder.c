// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/file-finder.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/statfs.h>

#include "base/hash.h"
#include "capture/system/kernfs.h"
#include "symbol/locate/identity.h"

#define MAX_ANCESTORS 8

/* A process can have thousands of mappings that lead nowhere, and each scan reads them all. */
#define MAX_SCANS 32

struct lookup {
	struct file_finder *finder;
	const struct mmap_record *mmap;
	struct access access; /* of the process that is being asked */
	struct found_file *file;
};

void file_finder__add_fork(struct file_finder *finder, const struct task_record *fork)
{
	if (fork->pid == fork->ppid)
		return;
	finder->forks[fork->pid % NR_RECENT_FORKS].pid = fork->pid;
	finder->forks[fork->pid % NR_RECENT_FORKS].parent = fork->ppid;
}

static u32 parent_of(const struct file_finder *finder, u32 pid)
{
	size_t slot = pid % NR_RECENT_FORKS;

	return finder->forks[slot].pid == pid ? finder->forks[slot].parent : 0;
}

/* Takes @opened, which may be an error, and keeps it if it matches at least as well as @least. */
static bool judge(struct lookup *lookup, int opened, enum inode_match least)
{
	struct inode_id inode = mmap_record__inode(lookup->mmap);
	struct found_file *file = lookup->file;
	int fd __autoclose = opened;
	enum inode_match match;
	struct statfs fs;

	if (fd < 0 || fstat(fd, &file->stat) || !S_ISREG(file->stat.st_mode))
		return false;
	match = inode_id__match(&inode, fd, &file->stat);
	if (match < least)
		return false;

	file->is_ambiguous = match != INODE_MATCHES &&
			     (fstatfs(fd, &fs) || fs.f_type != OVERLAYFS_SUPER_MAGIC);
	file->fd = take_fd(&fd);
	return true;
}

static bool try_link(struct lookup *lookup, int dir, const char *name)
{
	int fd __autoclose = openat(dir, name, O_PATH | O_CLOEXEC);
	struct stat st;

	/* Do not open what is plainly another file. */
	return fd >= 0 && !fstat(fd, &st) && (u32)st.st_ino == (u32)lookup->mmap->inode &&
	       judge(lookup, access__reopen(&lookup->access, fd), INODE_MAY_MATCH);
}

/*
 * The dynamic linker maps a whole library and then splits that mapping, so map_files may no longer have
 * the range that the record gives.
 */
static bool try_other_ranges(struct lookup *lookup, int dir)
{
	struct buf maps __autobuf = {};
	u64 start, end, inode;
	char name[64];

	if (!(lookup->mmap->prot & PROT_EXEC) || lookup->finder->nr_scans++ >= MAX_SCANS ||
	    kernfs__read(dir, &maps, "maps"))
		return false;
	buf__string(&maps);
	for (char *rest = maps.data, *line; (line = strsep(&rest, "\n"));) {
		if (sscanf(line, "%llx-%llx %*s %*s %*s %llu", &start, &end, &inode) != 3 ||
		    (u32)inode != (u32)lookup->mmap->inode)
			continue;
		snprintf(name, sizeof(name), "map_files/%llx-%llx", start, end);
		if (try_link(lookup, dir, name))
			return true;
	}
	return false;
}

/* The kernel's records have paths from the process's root, but /proc has them from ours. */
static bool try_root(struct lookup *lookup)
{
	const char *path = lookup->mmap->path, *inside = access__inside(&lookup->access, path);

	return judge(lookup, access__open(&lookup->access, inside), INODE_MAY_MATCH) ||
	       (inside != path &&
		judge(lookup, access__open(&lookup->access, path), INODE_MAY_MATCH));
}

/* Only map_files leads to a library that has no name any more, but it needs CAP_SYS_ADMIN. */
static bool try_process(struct lookup *lookup, u32 pid)
{
	const struct mmap_record *mmap = lookup->mmap;
	int dir_fd __autoclose = -1;
	char name[64];

	snprintf(name, sizeof(name), "%u", pid);
	dir_fd = openat(lookup->access.proc, name, O_PATH | O_CLOEXEC);
	access__deinit(&lookup->access);
	if (dir_fd < 0 || !access__take_root(&lookup->access, dir_fd))
		return false;

	lookup->file->guide = pid;
	if (pid != mmap->pid)
		return try_root(lookup);
	snprintf(name, sizeof(name), "map_files/%llx-%llx", mmap->start, mmap->start + mmap->len);
	return try_link(lookup, dir_fd, name) || try_root(lookup) ||
	       try_link(lookup, dir_fd, "exe") || try_other_ranges(lookup, dir_fd);
}

static bool try_processes(struct lookup *lookup)
{
	struct file_finder *finder = lookup->finder;
	const struct mmap_record *mmap = lookup->mmap;
	u64 device = hash_mix(mmap->major, mmap->minor);
	u32 *user = &finder->device_users[device % NR_RECENT_DEVICES], pid = mmap->pid;

	for (int i = 0; pid && i <= MAX_ANCESTORS; i++, pid = parent_of(finder, pid)) {
		if (!try_process(lookup, pid))
			continue;

		/* The first is likely to be the one that lives longest. */
		*user = *user ?: pid;
		return true;
	}
	if (*user && try_process(lookup, *user))
		return true;
	if (lookup->access.root < 0)
		*user = 0;
	return false;
}

bool file__is_at(const char *path, const struct stat *file)
{
	struct stat st;

	return !stat(path, &st) && st.st_dev == file->st_dev && st.st_ino == file->st_ino;
}

/* The process chose the path, and could put a device there between a look and an open. */
static bool try_our_root(struct lookup *lookup, enum inode_match least)
{
	int fd __autoclose = open(lookup->mmap->path, O_PATH | O_CLOEXEC);

	return fd >= 0 && judge(lookup, access__reopen(&lookup->access, fd), least);
}

/* A container can see to it that its file has the same path for us, through the mount of its root. */
static bool is_in_other_overlay(int fd)
{
	struct statfs fs, ours;

	return !fstatfs(fd, &fs) && fs.f_type == OVERLAYFS_SUPER_MAGIC &&
	       (statfs("/usr", &ours) || ours.f_type != OVERLAYFS_SUPER_MAGIC);
}

bool file_finder__open(struct file_finder *finder, const struct mmap_record *mmap,
		       struct found_file *file)
{
	struct lookup lookup = { finder, mmap, .file = file };
	bool is_found, is_ours = true;

	*file = (struct found_file){ .fd = -1, .is_at_path = true };
	access__init(&lookup.access, finder->proc);

	is_found = try_our_root(&lookup, INODE_MATCHES);
	if (!is_found && try_processes(&lookup)) {
		is_found = true;
		file->is_at_path = file__is_at(mmap->path, &file->stat);
		is_ours = file->is_at_path || lookup.access.has_our_mounts;
	} else if (!is_found) {
		file->guide = 0;
		is_found = try_our_root(&lookup, INODE_MAY_MATCH);
	}
	access__deinit(&lookup.access);

	file->is_trusted = is_ours && uid__is_root_or_self(file->stat.st_uid) &&
			   !(file->stat.st_mode & S_IWOTH) && !is_in_other_overlay(file->fd);
	return is_found;
}
