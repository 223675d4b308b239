/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process that loaded or holds a BPF program, as a guide to the program's object file: the files and
 * folders that it knows of, its root, and its rights. Take the snapshot early, since it may exit.
 * Nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_OBJECT_LOADER_H
#define PERF_BPF_CAPTURE_OBJECT_LOADER_H

#include "base/parse.h"
#include "capture/system/access.h"

/* Its executable and its root, and a few files that it has open. */
#define MAX_OPEN_FILES 8
#define MAX_LOADER_FDS (MAX_OPEN_FILES + 2)

/* One that the process has open, which need not have a name any more. */
struct held_file {
	int fd; /* with O_PATH */
	char *path;
};

struct loader {
	struct access access;
	bool ignores_source_paths; /* it has other rights, or another root, than the real loader */

	char *cwd; /* inside its root, as the paths below are; NULL if unknown */
	ARRAY(struct held_file) held; /* its executable first */
	struct word_list arguments;
	struct word_list mapped; /* those that it has mapped now, or had lately */
};

/* NULL if @pid is gone, or for lack of memory or descriptors. */
struct loader *loader__of_process(u32 pid);

/* For one that has gone: it has only that user's own rights, and our root. */
struct loader *loader__of_user(uid_t uid);
void loader__delete(struct loader *loader);

/* As access__open(), but @path may be relative to @cwd. Call it under access__run(). */
int loader__open(const struct loader *loader, const char *path);

#endif
