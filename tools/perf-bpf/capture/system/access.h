/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Another process's access to files: its root and its rights.
 *
 * The process chooses its paths and what is at them, and we are root. So we open them only inside its
 * root, and read them only through a thread that has given up every right that the process lacks.
 * Nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_SYSTEM_ACCESS_H
#define PERF_BPF_CAPTURE_SYSTEM_ACCESS_H

#include <sys/types.h>

#include "base/array.h"

#define NOBODY 65534

struct access {
	uid_t uid;
	gid_t gid;
	ARRAY(gid_t) groups;
	bool may_read_all; /* it has a capability that overrides file modes */

	int proc; /* the root of a procfs; borrowed */
	int root;
	char *root_path; /* as procfs shows it to us; NULL stands for "/" */
	bool has_our_mounts;
};

/* It starts with nobody's rights, and with no root. */
void access__init(struct access *access, int proc);
void access__deinit(struct access *access);

/* @dir is the process's folder in procfs. They return false if it has gone, or is not ours to see. */
bool access__take_root(struct access *access, int dir);
bool access__take_rights(struct access *access, int dir);

/* After a chroot, procfs still gives us paths from outside it. This is the part of @path inside. */
const char *access__inside(const struct access *access, const char *path);

/* Calls @fn on a thread with no more than these rights. Returns its result, or -EPERM. */
int access__run(const struct access *access, int (*fn)(void *ctx), void *ctx);

/* As those of symbol/locate/in-root.h. They have the rights of the calling thread. */
int access__open(const struct access *access, const char *path);
int access__reopen(const struct access *access, int path_fd);

#endif
