// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/loader.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "base/cursor.h"
#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/system/kernfs.h"

#define NO_GROUP 65534
#define READ_CAPABILITIES (BIT(CAP_DAC_OVERRIDE) | BIT(CAP_DAC_READ_SEARCH))

/* A server can have a million sockets, but a loader opens its object before them. */
#define MAX_FD 256
#define MAX_PATHS 256

static struct loader *new_loader(void)
{
	struct loader *loader = fd_limit__check(MAX_LOADER_FDS + 1) ? NULL :
								      malloc(sizeof(*loader));

	if (loader)
		*loader =
			(struct loader){ .gid = NO_GROUP, .proc = kernfs__open_proc(), .root = -1 };
	return loader;
}

void loader__delete(struct loader *loader)
{
	if (!loader)
		return;
	array__for_each(file, &loader->held) {
		close_fd(&file->fd);
		free(file->path);
	}
	array__deinit(&loader->held);
	array__deinit(&loader->groups);
	word_list__deinit(&loader->arguments);
	word_list__deinit(&loader->mapped);
	close_fd(&loader->proc);
	close_fd(&loader->root);
	free(loader->cwd);
	free(loader);
}

struct loader *loader__of_user(uid_t uid)
{
	struct loader *loader = new_loader();

	if (!loader)
		return NULL;
	loader->uid = uid;
	loader->root = open("/", O_PATH | O_CLOEXEC);
	return loader;
}

static bool is_same_file(int dir, const char *path, int other_dir, const char *other_path)
{
	struct stat a, b;

	return !fstatat(dir, path, &a, 0) && !fstatat(other_dir, other_path, &b, 0) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A process sets its own name, but the kernel escapes any newline in that. */
static char *status_field(struct buf *status, const char *key)
{
	char *field = strstr(buf__string(status), key);

	return field ? field + strlen(key) : NULL;
}

/* The fields have the real, effective, saved and file system ids. */
static u32 last_id(char *field)
{
	for (int i = 0; i < 3; i++)
		strtoul(field, &field, 10);
	return strtoul(field, NULL, 10);
}

static bool read_rights(struct loader *loader, int dir)
{
	struct buf status __autobuf = {};
	char *uids, *gids, *groups, *capabilities;

	if (kernfs__read(dir, &status, "status"))
		return false;
	uids = status_field(&status, "\nUid:");
	gids = status_field(&status, "\nGid:");
	groups = status_field(&status, "\nGroups:");
	capabilities = status_field(&status, "\nCapEff:");
	if (!uids || !gids || !groups || !capabilities)
		return false;

	loader->uid = last_id(uids);
	loader->gid = last_id(gids);
	for (char *end;; groups = end) {
		gid_t group = strtoul(groups, &end, 10);

		if (end == groups || array__push(&loader->groups, group))
			break;
	}

	/* A capability in a user namespace of its own is worth nothing outside it. */
	loader->may_read_all = (strtoull(capabilities, NULL, 16) & READ_CAPABILITIES) &&
			       is_same_file(dir, "ns/user", loader->proc, "self/ns/user");
	return true;
}

static bool read_link(int dir, const char *name, char path[PATH_MAX])
{
	ssize_t len = readlinkat(dir, name, path, PATH_MAX - 1);

	path[max(len, 0)] = '\0';
	return *path == '/';
}

/* After a chroot, procfs still gives us paths from outside it. */
static const char *inside(const char *root, const char *path)
{
	size_t len = strlen(root);

	if (len == 1 || !starts_with(path, root) || (path[len] && path[len] != '/'))
		return path;
	return path[len] ? path + len : "/";
}

static void hold(struct loader *loader, int dir, const char *name, const char *root)
{
	struct held_file file;
	char path[PATH_MAX];

	if (!read_link(dir, name, path) || starts_with(path, "/dev/") ||
	    array__reserve(&loader->held, 1))
		return;
	file = (struct held_file){ openat(dir, name, O_PATH | O_CLOEXEC),
				   strdup(inside(root, path)) };
	if (file.fd >= 0 && file.path) {
		loader->held.items[loader->held.nr++] = file;
		return;
	}
	close_fd(&file.fd);
	free(file.path);
}

static void hold_open_files(struct loader *loader, int dir, const char *root)
{
	int fds __autoclose = openat(dir, "fd", O_PATH | O_CLOEXEC);
	char name[16];

	for (int fd = 0; fd < MAX_FD && loader->held.nr <= MAX_OPEN_FILES; fd++) {
		snprintf(name, sizeof(name), "%d", fd);
		hold(loader, fds, name, root);
	}
}

static void add_path(struct word_list *paths, const char *path)
{
	if (*path && paths->words.nr < MAX_PATHS && !word_list__has(paths, path))
		word_list__add(paths, path, strlen(path));
}

static void read_arguments(struct loader *loader, int dir)
{
	struct buf text __autobuf = {};
	const char *word;
	struct cursor in;

	kernfs__read(dir, &text, "cmdline");
	in = cursor__over(text.data, text.len, false);
	while (cursor__string(&in, &word)) {
		const char *value = strchr(word, '=');

		add_path(&loader->arguments, value ? value + 1 : word);
	}
}

static void read_mappings(struct loader *loader, int dir, const char *root)
{
	struct buf text __autobuf = {};
	char *rest;

	if (kernfs__read(dir, &text, "maps") || !*buf__string(&text))
		return;
	for (char *line = strtok_r(text.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		const char *path = strchr(line, '/');

		if (path)
			add_path(&loader->mapped, inside(root, path));
	}
}

struct loader *loader__of_process(u32 pid)
{
	struct loader *loader = new_loader();
	char root[PATH_MAX], path[PATH_MAX];
	int dir __autoclose = -1;

	if (!loader)
		return NULL;

	/* Through one descriptor, so that all is of one process even if its pid is reused. */
	snprintf(path, sizeof(path), "%u", pid);
	dir = openat(loader->proc, path, O_PATH | O_CLOEXEC);
	loader->root = openat(dir, "root", O_PATH | O_CLOEXEC);
	if (loader->root < 0 || !read_link(dir, "root", root) || !read_rights(loader, dir)) {
		loader__delete(loader);
		return NULL;
	}

	if (read_link(dir, "cwd", path))
		loader->cwd = strdup(inside(root, path));
	read_arguments(loader, dir);
	hold(loader, dir, "exe", root);
	hold_open_files(loader, dir, root);
	read_mappings(loader, dir, root);
	return loader;
}

/* These system calls change only the calling thread. The C library's setgroups() changes them all. */
static bool drop_rights(const struct loader *loader)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct had[2], kept[2] = {};

	if (syscall(SYS_capget, &header, had))
		return false;
	if (loader->may_read_all)
		kept[0].effective = kept[0].permitted = had[0].effective & READ_CAPABILITIES;

	/* Without the right to change our groups, we can stand in only for our own user. */
	if (syscall(SYS_setgroups, loader->groups.nr, loader->groups.items) &&
	    loader->uid != geteuid())
		return false;
	setfsgid(loader->gid);
	setfsuid(loader->uid);
	return (uid_t)setfsuid(-1) == loader->uid && !syscall(SYS_capset, &header, kept);
}

struct errand {
	const struct loader *loader;
	int (*fn)(void *ctx);
	void *ctx;
	int result;
};

static void *run_errand(void *arg)
{
	struct errand *errand = arg;

	errand->result = drop_rights(errand->loader) ? errand->fn(errand->ctx) : -EPERM;
	return NULL;
}

int loader__run(const struct loader *loader, int (*fn)(void *ctx), void *ctx)
{
	struct errand errand = { loader, fn, ctx };
	int is_dumpable = prctl(PR_GET_DUMPABLE);
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_errand, &errand))
		return -EPERM;
	pthread_join(thread, NULL);

	/* A change of ids in any thread turns off core dumps for the whole process. */
	if (is_dumpable == 1)
		prctl(PR_SET_DUMPABLE, 1);
	return errand.result;
}

/* Files there pass for ordinary ones, but reading one can block, or take data from another reader. */
static bool is_kernel_interface(int fd)
{
	struct statfs fs;

	return fstatfs(fd, &fs) || fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC ||
	       fs.f_type == TRACEFS_MAGIC || fs.f_type == DEBUGFS_MAGIC ||
	       fs.f_type == (typeof(fs.f_type))BPF_FS_MAGIC;
}

/* Opening the same inode again leaves no moment in which it could become a device. */
static int reopen(const struct loader *loader, int path_fd)
{
	struct stat st;
	char name[32];
	int fd;

	if (fstat(path_fd, &st) || !(S_ISDIR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size)) ||
	    is_kernel_interface(path_fd))
		return -EINVAL;
	snprintf(name, sizeof(name), "self/fd/%d", path_fd);
	fd = openat(loader->proc, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? last_error() : fd;
}

int loader__open_held(const struct loader *loader, const struct held_file *file)
{
	return reopen(loader, file->fd);
}

int loader__open(const struct loader *loader, const char *path)
{
	struct open_how how = { O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	const char *folder = *path == '/' ? "" : loader->cwd;
	int fd __autoclose = -1;
	char whole[PATH_MAX];

	if (!folder || snprintf(whole, sizeof(whole), "%s/%s", folder, path) >= (int)sizeof(whole))
		return -ENOENT;
	fd = (int)syscall(SYS_openat2, loader->root, whole, &how, sizeof(how));
	return fd < 0 ? last_error() : reopen(loader, fd);
}
