/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the source of a function, in a folder that the user names.
 *
 * A recording can name any path, and can guess some lines of a secret file, so a match with the text
 * in BTF does not prove that a file is the source. It only catches the wrong version. What we may
 * show is decided by the user's folder and the file's suffix. Without a folder, we read only the
 * source of a binary on this machine, and only what its owner could have read.
 */
#ifndef PERF_BPF_ANALYSIS_ANNOTATE_SOURCE_FILE_H
#define PERF_BPF_ANALYSIS_ANNOTATE_SOURCE_FILE_H

#include <sys/stat.h>

#include "base/buf.h"
#include "base/hash.h"
#include "symbol/bpf/bpf-lines.h"

struct source_file {
	char *path;
	struct buf text;
	ARRAY(const char *) lines; /* none if it cannot be read */
	struct stat stat;
	bool has_warned;
};

/* Reads each file once. With @dir set or NULL, and the rest zeroed, it is empty. */
struct source_files {
	const char *dir;
	u32 nr_stripped; /* if not 0, a path is tried only without so many of its first folders */
	char *real_dir; /* @dir with its links resolved */
	ARRAY(struct source_file *) all;
	struct hash_index by_path;
};

/* Fails, and says why, if @dir is neither NULL nor a folder. */
int source_dir__check(const char *dir);

void source_files__deinit(struct source_files *files);

/*
 * Sets @file to the file under @dir that the entries in @known call @path, or to NULL if there is
 * none or their text contradicts it. Returns 0 or -ENOMEM.
 */
int source_files__find(struct source_files *files, const char *path, const struct bpf_lines *known,
		       const struct source_file **file);

/*
 * Likewise for a file that DWARF calls @path, and that has at least @last_line lines. Without a
 * folder it is looked for at @path, unless @binary, the status of the file with the code, is NULL.
 */
int source_files__find_native(struct source_files *files, const char *path, u32 last_line,
			      const struct stat *binary, const struct source_file **file);

/* Likewise for a file that is known to be the right one. There must be no folder. */
int source_files__read(struct source_files *files, const char *path,
		       const struct source_file **file);

/* Counts from 1. NULL if there is no such line. */
static inline const char *source_file__line(const struct source_file *file, u32 line)
{
	return file && line && line <= file->lines.nr ? file->lines.items[line - 1] : NULL;
}

static inline const char *skip_indent(const char *text)
{
	return text + strspn(text, " \t");
}

#define TAB_WIDTH 4

static inline size_t indent_of(const char *text)
{
	size_t width = 0;

	for (; *text == ' ' || *text == '\t'; text++)
		width += *text == ' ' ? 1 : TAB_WIDTH - width % TAB_WIDTH;
	return width;
}

/* Less the "./" that clang puts before a relative path. */
static inline const char *plain_path(const char *path)
{
	return starts_with(path, "./") ? path + 2 : path;
}

#endif
