/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the name of an output file stands for, and whether it is safe to write there. Only for
 * base/outfile*.c. The rules hold whatever the fs.protected_* sysctls say:
 *
 * - We follow no symbolic link that the kernel refuses to follow, or that another user made.
 * - We write to no FIFO that another user made.
 * - We replace no folder but a recording's.
 * - We write to no file of the kernel's own file systems, where a write is a command.
 *
 * "Another user" is anyone but root, ourselves, and the user who ran sudo.
 */
#ifndef PERF_BPF_BASE_OUTFILE_TARGET_H
#define PERF_BPF_BASE_OUTFILE_TARGET_H

#include <sys/stat.h>

#include "base/types.h"

struct outfile_target {
	const char *name; /* as the user gave it */
	char *path; /* with symbolic links followed */
	bool exists;
	struct stat st; /* if it exists */

	/* @path is a link such as /proc/self/fd/3, to a file that our caller has opened for us. */
	bool is_descriptor;
};

/* All of these report their errors. Deinitialize @target even if this one fails. */
int outfile_target__find(struct outfile_target *target, const char *name);
void outfile_target__deinit(struct outfile_target *target);

/* Fails if another user has put this regular file in a folder that is shared, such as /tmp. */
int outfile_target__check_owner(const struct outfile_target *target);

/*
 * Opens for writing the very file that was found, and returns the descriptor. A regular file is
 * locked: exclusively, unless @flags has O_APPEND.
 */
int outfile_target__open(const struct outfile_target *target, int flags);

/* Creates a file at @path, which must be free, and locks it likewise. */
int outfile_target__create(const struct outfile_target *target, int flags, mode_t mode);

/* Likewise for a folder, whose descriptor it returns. */
int outfile_target__create_folder(const struct outfile_target *target, mode_t mode);

/* Says that @name cannot be written because of @err, and returns that. */
int outfile__fail(const char *name, int err);

#endif
