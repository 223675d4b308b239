// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/access.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "capture/system/kernfs.h"
#include "symbol/locate/in-root.h"

#define READ_CAPABILITIES (BIT(CAP_DAC_OVERRIDE) | BIT(CAP_DAC_READ_SEARCH))

void access__init(struct access *access, int proc)
{
	*access = (struct access){ .uid = NOBODY, .gid = NOBODY, .proc = proc, .root = -1 };
}

void access__deinit(struct access *access)
{
	array__deinit(&access->groups);
	close_fd(&access->root);
	free(take_pointer(access->root_path));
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

bool access__take_rights(struct access *access, int dir)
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

	access->uid = last_id(uids);
	access->gid = last_id(gids);
	for (char *end;; groups = end) {
		gid_t group = strtoul(groups, &end, 10);

		if (end == groups || array__push(&access->groups, group))
			break;
	}

	/* A capability in a user namespace of its own is worth nothing outside it. */
	access->may_read_all = (strtoull(capabilities, NULL, 16) & READ_CAPABILITIES) &&
			       is_same_file(dir, "ns/user", access->proc, "self/ns/user");
	return true;
}

bool access__take_root(struct access *access, int dir)
{
	char path[PATH_MAX];
	ssize_t len = readlinkat(dir, "root", path, sizeof(path));

	if (len <= 0)
		return false;
	access->root = openat(dir, "root", O_PATH | O_CLOEXEC);
	access->root_path = strndup(path, len);
	access->has_our_mounts = is_same_file(dir, "ns/mnt", access->proc, "self/ns/mnt");
	return access->root >= 0 && access->root_path;
}

const char *access__inside(const struct access *access, const char *path)
{
	const char *root = access->root_path ?: "/";
	size_t len = strlen(root);

	if (len == 1 || !starts_with(path, root) || (path[len] && path[len] != '/'))
		return path;
	return path[len] ? path + len : "/";
}

/* These system calls change only the calling thread. The C library's setgroups() changes them all. */
static bool drop_rights(const struct access *access)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct had[2], kept[2] = {};

	if (syscall(SYS_capget, &header, had))
		return false;
	if (access->may_read_all)
		kept[0].effective = kept[0].permitted = had[0].effective & READ_CAPABILITIES;

	/* Without the right to change our groups, we can stand in only for our own user. */
	if (syscall(SYS_setgroups, access->groups.nr, access->groups.items) &&
	    access->uid != geteuid())
		return false;
	setfsgid(access->gid);
	setfsuid(access->uid);
	return (uid_t)setfsuid(-1) == access->uid && !syscall(SYS_capset, &header, kept);
}

struct errand {
	const struct access *access;
	int (*fn)(void *ctx);
	void *ctx;
	int result;
};

static void *run_errand(void *arg)
{
	struct errand *errand = arg;

	errand->result = drop_rights(errand->access) ? errand->fn(errand->ctx) : -EPERM;
	return NULL;
}

int access__run(const struct access *access, int (*fn)(void *ctx), void *ctx)
{
	struct errand errand = { access, fn, ctx };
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

int access__reopen(const struct access *access, int path_fd)
{
	return file__reopen(access->proc, path_fd);
}

int access__open(const struct access *access, const char *path)
{
	return file__open_in_root(access->proc, access->root, path);
}
