/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own file systems. All return a negative errno and print nothing. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_KERNFS_H
#define PERF_BPF_CAPTURE_SYSTEM_KERNFS_H

#include <dirent.h>

#include "base/file.h"
#include "base/parse.h"

/* The root of the first mount of @type, which has @option if that is not NULL. */
int kernfs__open_mounted(const char *type, const char *option);

/* The root of a mount that is attached nowhere, and so goes with its last descriptor. */
int kernfs__open_private(const char *type);

/* The root of the cgroups that perf events go by. */
int kernfs__open_cgroups(void);

/* A procfs in which pids mean what they mean to us, which /proc need not be. */
int kernfs__open_proc(void);

/* These take a path below @dir. The first adds to @to; the second drops the newline. */
int kernfs__read(int dir, struct buf *to, const char *fmt, ...) __printf(3, 4);
int kernfs__read_line(int dir, char *line, size_t size, const char *fmt, ...) __printf(4, 5);

/* Adds a folder's names, sorted, but for those that start with a dot. */
int kernfs__list(int dir, struct word_list *names, const char *fmt, ...) __printf(3, 4);

/* The rest of the line that starts with @key in a small file, which is read into @text. Or NULL. */
char *read_proc_field(const char *path, const char *key, char *text, size_t size);

/* The number after @key in such a file as /proc/PID/status, or in the fdinfo of our own @fd. */
bool read_proc_number(const char *path, const char *key, u64 *value);
bool fdinfo__number(int fd, const char *key, u64 *value);

/* "kernel/kptr_restrict", or @otherwise if we cannot read it. */
int sysctl__read(const char *name, int otherwise);

#endif
