// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/in-root.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"

/* Files there pass for ordinary ones, but reading one can block, or take data from another reader. */
static bool is_kernel_interface(int fd)
{
	struct statfs fs;

	return fstatfs(fd, &fs) || fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC ||
	       fs.f_type == TRACEFS_MAGIC || fs.f_type == DEBUGFS_MAGIC ||
	       fs.f_type == (typeof(fs.f_type))BPF_FS_MAGIC;
}

/* Opening the same inode again leaves no moment in which it could become a device. */
int file__reopen(int proc, int path_fd)
{
	struct stat st;
	char name[32];
	int fd;

	if (fstat(path_fd, &st) || !(S_ISDIR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size)) ||
	    is_kernel_interface(path_fd))
		return -EINVAL;
	snprintf(name, sizeof(name), "self/fd/%d", path_fd);
	fd = openat(proc, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? last_error() : fd;
}

int file__open_in_root(int proc, int root, const char *path)
{
	struct open_how how = { O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int fd __autoclose = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	return fd < 0 ? last_error() : file__reopen(proc, fd);
}
