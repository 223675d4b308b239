/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whether a file is the one that a process had mapped, where a build id cannot say.
 *
 * The recorder gives an ELF file without a build id a stand-in, which is made of its path, inode, size
 * and time of change. A file that it could not open at all gets UNKNOWN_BUILD_ID, so that no reader
 * takes another file of that path for it. Documentation/file-format.rst says where they are written.
 */
#ifndef PERF_BPF_SYMBOL_LOCATE_IDENTITY_H
#define PERF_BPF_SYMBOL_LOCATE_IDENTITY_H

#include <sys/stat.h>

#include "machine/dso.h"

#define UNKNOWN_BUILD_ID ((const struct build_id){ .size = 7, .bytes = "unknown" })

/*
 * A stand-in is listed under this and the file's path. Under the path alone, it would make perf refuse
 * the file, which lacks that id.
 */
#define STAND_IN_PREFIX "[no build id]"

struct build_id build_id__stand_in(const char *path, const struct stat *st);
bool build_id__is_stand_in(const struct build_id *id);

/* False for an empty id, a stand-in and UNKNOWN_BUILD_ID. */
bool build_id__is_real(const struct build_id *id);

enum inode_match {
	INODE_DIFFERS,
	INODE_MAY_MATCH, /* on this file system, stat() and mappings give different devices */
	INODE_MATCHES,
};

/* @fd is open for reading, and @st is its status. */
enum inode_match inode_id__match(const struct inode_id *inode, int fd, const struct stat *st);

#endif
