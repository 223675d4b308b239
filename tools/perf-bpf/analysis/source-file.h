/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the source of a BPF program on this machine, and checks it against the text in BTF. */
#ifndef PERF_BPF_ANALYSIS_SOURCE_FILE_H
#define PERF_BPF_ANALYSIS_SOURCE_FILE_H

#include "base/buf.h"
#include "base/hash.h"
#include "symbol/bpf-lines.h"

struct source_file {
	char *path;
	struct buf text;
	ARRAY(const char *) lines; /* none if it cannot be read */
	bool has_warned;
};

/* Reads each file once. All zeroes but for @dir, which may be NULL, is empty. */
struct source_files {
	const char *dir;
	ARRAY(struct source_file *) all;
	struct hash_index by_path;
};

/* Fails, and says why, if @dir is neither NULL nor a folder. */
int source_dir__check(const char *dir);

void source_files__deinit(struct source_files *files);

/*
 * Sets @file to what the entries in @known call @path, or to NULL. A file under @dir is believed
 * unless they contradict it. One at @path itself must be confirmed by them, or else a recording
 * could have any file of ours printed. Returns 0 or -ENOMEM.
 */
int source_files__find(struct source_files *files, const char *path, const struct bpf_lines *known,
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

static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

#endif
