// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/identity.h"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include "base/hash.h"
#include "symbol/elf/build-id.h"

#define STAND_IN_MARK "file"
#define BCACHEFS_MAGIC 0xca451a4e

struct build_id build_id__stand_in(const char *path, const struct stat *st)
{
	struct build_id id = { .size = BUILD_ID_MAX, .bytes = STAND_IN_MARK };
	u64 parts[] = {
		hash_mix(hash_mix(hash_string(path), st->st_ino), st->st_size),
		st->st_ctim.tv_sec * NSEC_PER_SEC + st->st_ctim.tv_nsec,
	};

	memcpy(id.bytes + strlen(STAND_IN_MARK), parts, sizeof(parts));
	return id;
}

bool build_id__is_stand_in(const struct build_id *id)
{
	return id->size == BUILD_ID_MAX && !memcmp(id->bytes, STAND_IN_MARK, strlen(STAND_IN_MARK));
}

bool build_id__is_real(const struct build_id *id)
{
	return id->size && !build_id__is_stand_in(id) && !build_id__equal(id, &UNKNOWN_BUILD_ID);
}

/* ext4 gives a new file the inode number of the one that was just removed, but another generation. */
static bool has_generation(int fd, u64 wanted)
{
	/* File systems write an int, though the request is declared with a long. */
	u32 generation[2] = {};

	/* perf inject gives its own files a generation of 1, whatever theirs is. */
	return wanted <= 1 || ioctl(fd, FS_IOC_GETVERSION, generation) ||
	       *generation == (u32)wanted;
}

enum inode_match inode_id__match(const struct inode_id *inode, int fd, const struct stat *st)
{
	struct statfs fs;

	/* overlayfs may put the number of the layer into the upper bits. */
	if ((u32)st->st_ino != (u32)inode->number || !has_generation(fd, inode->generation))
		return INODE_DIFFERS;
	if (st->st_ino == inode->number && st->st_dev == makedev(inode->major, inode->minor))
		return INODE_MATCHES;
	if (fstatfs(fd, &fs))
		return INODE_DIFFERS;

	switch ((u32)fs.f_type) {
	case OVERLAYFS_SUPER_MAGIC:
	case BTRFS_SUPER_MAGIC:
	case BCACHEFS_MAGIC:
		return INODE_MAY_MATCH;
	default:
		return INODE_DIFFERS;
	}
}
