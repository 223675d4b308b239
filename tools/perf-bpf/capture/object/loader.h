/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process that loaded or holds a BPF program, as a guide to the program's object file: the files and
 * folders that it knows of, its root, and its rights. Take the snapshot early, since it may exit.
 *
 * The process chooses all of these paths, and we are root. So we open them only inside its root, and
 * only on a thread that has given up every right that the process lacks. Nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_OBJECT_LOADER_H
#define PERF_BPF_CAPTURE_OBJECT_LOADER_H

#include <sys/types.h>

#include "base/parse.h"

/* Its executable and its root, and a few files that it has open. */
#define MAX_OPEN_FILES 8
#define MAX_LOADER_FDS (MAX_OPEN_FILES + 2)

/* One that the process has open, which need not have a name any more. */
struct held_file {
	int fd; /* with O_PATH */
	char *path;
};

struct loader {
	uid_t uid;
	gid_t gid;
	ARRAY(gid_t) groups;
	bool may_read_all; /* it has a capability that overrides file modes */
	bool ignores_source_paths; /* it has other rights, or another root, than the real loader */

	int proc, root;
	char *cwd; /* inside @root, as the paths below are; NULL if unknown */
	ARRAY(struct held_file) held; /* its executable first */
	struct word_list arguments;
	struct word_list mapped; /* those that it has mapped now, or had lately */
};

/* NULL if @pid is gone, or for lack of memory or descriptors. */
struct loader *loader__of_process(u32 pid);

/* For one that has gone: it has only that user's own rights, and our root. */
struct loader *loader__of_user(uid_t uid);
void loader__delete(struct loader *loader);

/* Calls @fn on a thread with no more than @loader's rights. Returns its result, or -EPERM. */
int loader__run(const struct loader *loader, int (*fn)(void *ctx), void *ctx);

/*
 * For use in that function. They return a descriptor or a negative errno, and open only a folder or an
 * ordinary file: nothing that could block, or act on being read. @path may be relative to @cwd.
 */
int loader__open(const struct loader *loader, const char *path);
int loader__open_held(const struct loader *loader, const struct held_file *file);

#endif
