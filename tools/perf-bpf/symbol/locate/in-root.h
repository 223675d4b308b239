/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens files that another process has chosen, for reading. These open only a folder or an ordinary file:
 * nothing that could block, or act on being read. They return a descriptor or a negative errno, and print
 * nothing. @proc is the root of a procfs.
 */
#ifndef PERF_BPF_SYMBOL_LOCATE_IN_ROOT_H
#define PERF_BPF_SYMBOL_LOCATE_IN_ROOT_H

/* Neither a link nor ".." leads out of the folder @root. */
int file__open_in_root(int proc, int root, const char *path);

/* @path_fd may have been opened with O_PATH. */
int file__reopen(int proc, int path_fd);

#endif
