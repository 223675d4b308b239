/* SPDX-License-Identifier: GPL-2.0-only */
/* What our BPF programs write for each system call. It never leaves the process, and may change. */
#ifndef PERF_BPF_FORMAT_SYSCALL_RECORD_H
#define PERF_BPF_FORMAT_SYSCALL_RECORD_H

#include <linux/types.h>

#define NR_SYSCALLS 1024 /* the last stands for all that are out of range */
#define NR_SYSCALL_ARGS 6

#define SYSCALL_IS_EXIT 1
#define SYSCALL_IS_COMPAT 2 /* of a 32-bit process, whose numbers mean other calls */
#define SYSCALL_IS_EARLY 4 /* an exec that failed before the command had begun */

/* Pieces follow. An exit has them only if some could not be read at the entry. */
struct syscall_record {
	__u32 size; /* with the pieces */
	__u16 nr;
	__u16 flags;
	__u64 args[NR_SYSCALL_ARGS]; /* an exit has only one, the result */
};

#define SYSCALL_EXIT_SIZE 16

enum piece_kind {
	PIECE_BYTES,
	PIECE_MORE, /* a list of strings goes on */
	PIECE_FILE,
};

/* A piece is the data that one argument points to, such as a path or a struct. Its bytes follow. */
struct syscall_piece {
	__u8 arg;
	__u8 kind;
	__u16 size;
};

/* Each CPU remembers the files whose names it has sent, and after that sends only their keys. */
#define NR_KNOWN_FILES 256

/* Then names with their NULs: from the file up to the root, or a kind and a BPF object's own. */
struct file_piece {
	__u64 key;
	__u64 inode;
	__u32 magic; /* of its file system */
	__u16 is_pseudo; /* it has no place in any */
	__u16 is_cut;
};

/* BPF_COMMON_ATTRS, which newer kernels take as a flag in bpf()'s command. */
#define COMMON_ATTRS_FLAG (1U << 16)

/*
 * bpf() has three arguments. We use the other three slots for descriptors and strings in its attr.
 */
#define FIRST_BPF_EXTRA 3

#endif
