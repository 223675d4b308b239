// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/host-view.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include "capture/system/kernfs.h"

/* Both are part of the kernel's ABI. */
#define INIT_PID_NAMESPACE 0xeffffffcU
#define ROOT_CGROUP 1

/* kthreadd, which is in the host's namespaces whatever init does. */
#define HOST "/proc/2"

static ino_t inode_of(int dir, const char *path)
{
	struct stat st;

	return fstatat(dir, path, &st, 0) ? 0 : st.st_ino;
}

static bool sees_host(void)
{
	ino_t ours = inode_of(AT_FDCWD, "/proc/self/ns/pid");

	return !ours || ours == INIT_PID_NAMESPACE;
}

const char *host_view__why_no_processes(void)
{
	return sees_host() ? NULL :
			     "a pid namespace hides loaders and payers; "
			     "use the host's, with hostPID or --pid=host";
}

const char *host_view__why_no_network(void)
{
	ino_t hosts = sees_host() ? inode_of(AT_FDCWD, HOST "/ns/net") : 0;

	if (!hosts || hosts == inode_of(AT_FDCWD, "/proc/self/ns/net"))
		return NULL;
	return "the host's devices are shown as another namespace's; "
	       "use the host's, with hostNetwork or --network=host";
}

const char *host_view__why_no_cgroups(void)
{
	int root __autoclose = kernfs__open_cgroups();

	if (root >= 0 && inode_of(root, ".") == ROOT_CGROUP)
		return NULL;
	return "the root cgroup is out of sight, so payers and cgroup hooks have no names; "
	       "mount the host's /sys/fs/cgroup";
}

/* A host that has no bpffs has no pins to miss. */
const char *host_view__why_no_pins(void)
{
	int ours __autoclose = kernfs__open_mounted("bpf", NULL);
	struct buf mounts __autobuf = {};

	if (ours >= 0 || kernfs__read(AT_FDCWD, &mounts, "/proc/1/mountinfo") ||
	    !strstr(buf__string(&mounts), " - bpf "))
		return NULL;
	return "the host's bpffs is out of sight; mount the host's /sys/fs/bpf";
}

void host_view__join_cgroups(void)
{
	int hosts __autoclose = sees_host() ? open(HOST "/ns/cgroup", O_RDONLY | O_CLOEXEC) : -1;

	if (hosts >= 0 &&
	    inode_of(AT_FDCWD, HOST "/ns/cgroup") != inode_of(AT_FDCWD, "/proc/self/ns/cgroup"))
		setns(hosts, CLONE_NEWCGROUP);
}
