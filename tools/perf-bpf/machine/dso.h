/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A dso is anything that holds code: a file, the kernel, a module, a BPF function. The timeline
 * says where it was mapped, and symbol/ says what is in it.
 */
#ifndef PERF_BPF_MACHINE_DSO_H
#define PERF_BPF_MACHINE_DSO_H

#include "format/sideband.h"

enum dso_kind {
	/* In these, a frame's address is an offset into the file. */
	DSO_FILE,
	DSO_VDSO,

	/* In the others, it is the address that was sampled. */
	DSO_ANON, /* for code, @path is /tmp/perf-PID.map, where a JIT may have left names */
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KSYMBOL, /* one BPF function, trampoline or dispatcher; @path is its symbol */
};

/* A file as an MMAP2 record identifies it. What is unknown is 0. */
struct inode_id {
	u32 major, minor;
	u64 number, generation;
};

static inline struct inode_id mmap_record__inode(const struct mmap_record *mmap)
{
	return (struct inode_id){ mmap->major, mmap->minor, mmap->inode, mmap->inode_generation };
}

/* Never moves. Everything but @prog_id is fixed before the first sample can point at it. */
struct dso {
	enum dso_kind kind;
	u32 index; /* dense, from 0 */
	const char *path; /* as the recording has it, but "[kernel.kallsyms]" for the kernel */
	const char *name; /* as report shows it: "libc.so.6", "[ext4]", "[JIT] tid 7" */
	const char *label; /* as script shows it */
	struct build_id build_id; /* if its mapping had one; else ask perf_env__build_id() */
	struct inode_id inode; /* DSO_FILE: if its mapping had this in place of a build id */
	u32 mapped_by; /* DSO_FILE: the first process that had it */
	u64 code_len; /* in user space: of its first executable mapping */

	/* Where the kernel, a module or a KSYMBOL was. */
	u64 start, len;

	/* DSO_KERNEL: one symbol, such as "_text", and its address in the recording. For KASLR. */
	const char *ref_symbol;
	u64 ref_addr;

	/* DSO_ANON: the process whose code it is, or 0 if it is not executable. */
	u32 pid;
	u32 jit_number; /* from 1 in the copies that stand for one function each: see symbol/jit/jit.h */

	/* DSO_MODULE: the image that it was loaded into, or NULL. */
	const struct dso *kernel;

	/* DSO_KSYMBOL: 0 if it is not part of a program, or the recording does not say which. */
	u32 prog_id;
};

/* A place in the code, the same in every process that maps it. */
struct code_addr {
	const struct dso *dso; /* NULL if nothing was mapped; @addr is then as sampled */
	u64 addr;
};

#endif
