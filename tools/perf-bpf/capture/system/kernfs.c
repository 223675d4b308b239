// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/kernfs.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/mount.h>
#include <mntent.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "base/log.h"

#define FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

int kernfs__open_mounted(const char *type, const char *option)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char strings[2 * PATH_MAX];
	struct mntent mount;
	int fd = -ENOENT;

	if (!mounts)
		return last_error();
	while (fd < 0 && getmntent_r(mounts, &mount, strings, sizeof(strings))) {
		if (!streq(mount.mnt_type, type) || (option && !hasmntopt(&mount, option)))
			continue;
		fd = open(mount.mnt_dir, FOLDER);
		if (fd < 0)
			fd = last_error();
	}
	endmntent(mounts);
	return fd;
}

int kernfs__open_private(const char *type)
{
	int context __autoclose = syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);
	int root;

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return last_error();
	root = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	return root < 0 ? last_error() : root;
}

/* NSpid has our pid in the namespace of this procfs, and then in each one below it. */
static bool is_our_proc(int proc)
{
	struct buf status __autobuf = {};
	const char *pids;

	if (kernfs__read(proc, &status, "self/status"))
		return false;
	pids = strstr(buf__string(&status), "\nNSpid:\t");
	if (!pids)
		return true;
	pids += strlen("\nNSpid:\t");
	return pids[strspn(pids, "0123456789")] == '\n';
}

int kernfs__open_proc(void)
{
	int proc = open("/proc", FOLDER);

	if (proc >= 0 && is_our_proc(proc))
		return proc;
	close_fd(&proc);
	return kernfs__open_private("proc");
}

static __printf(3, 0) int open_below(int dir, int flags, const char *fmt, va_list args)
{
	char path[PATH_MAX];
	int fd;

	if (vsnprintf(path, sizeof(path), fmt, args) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	fd = openat(dir, path, O_RDONLY | O_CLOEXEC | flags);
	return fd < 0 ? last_error() : fd;
}

int kernfs__read(int dir, struct buf *to, const char *fmt, ...)
{
	int fd __autoclose = -1;
	va_list args;

	va_start(args, fmt);
	fd = open_below(dir, 0, fmt, args);
	va_end(args);
	return fd < 0 ? fd : file__read_fd(fd, to);
}

int kernfs__read_line(int dir, char *line, size_t size, const char *fmt, ...)
{
	int fd __autoclose = -1;
	va_list args;
	ssize_t len;

	va_start(args, fmt);
	fd = open_below(dir, 0, fmt, args);
	va_end(args);

	len = fd < 0 ? fd : file__read_full(fd, line, size - 1);
	if (len < 0)
		return len;
	line[len] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return 0;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

int kernfs__list(int dir, struct word_list *names, const char *fmt, ...)
{
	struct dirent *entry;
	int fd, err = 0;
	va_list args;
	DIR *folder;

	va_start(args, fmt);
	fd = open_below(dir, O_DIRECTORY, fmt, args);
	va_end(args);
	if (fd < 0)
		return fd;

	folder = fdopendir(fd);
	if (!folder) {
		close(fd);
		return -ENOMEM;
	}
	while (!err && (entry = readdir(folder))) {
		if (entry->d_name[0] != '.')
			err = word_list__add(names, entry->d_name, strlen(entry->d_name));
	}
	closedir(folder);
	array__sort(&names->words, compare_names);
	return err;
}

char *read_proc_field(const char *path, const char *key, char *text, size_t size)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : read(fd, text, size - 1);

	if (len <= 0)
		return NULL;
	text[len] = '\0';

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (starts_with(line, key))
			return line + strlen(key);
	}
	return NULL;
}

bool read_proc_number(const char *path, const char *key, u64 *value)
{
	char text[4 * KiB], *field = read_proc_field(path, key, text, sizeof(text));

	if (field)
		*value = strtoull(field, NULL, 10);
	return field;
}

bool fdinfo__number(int fd, const char *key, u64 *value)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	return read_proc_number(path, key, value);
}

int sysctl__read(const char *name, int otherwise)
{
	char line[32];

	if (kernfs__read_line(AT_FDCWD, line, sizeof(line), "/proc/sys/%s", name))
		return otherwise;
	return strtol(line, NULL, 10);
}

int kernfs__open_cgroups(void)
{
	int root = kernfs__open_mounted("cgroup", "perf_event");

	return root >= 0 ? root : kernfs__open_mounted("cgroup2", NULL);
}
