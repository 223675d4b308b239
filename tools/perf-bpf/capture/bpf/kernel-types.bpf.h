/* SPDX-License-Identifier: GPL-2.0-only */
/* Just those of the kernel's fields that our programs read. libbpf finds where it has them. */
#ifndef PERF_BPF_CAPTURE_BPF_KERNEL_TYPES_BPF_H
#define PERF_BPF_CAPTURE_BPF_KERNEL_TYPES_BPF_H

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include <bpf/bpf_core_read.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct task_struct {
	int pid, tgid;
	unsigned long nvcsw, nivcsw;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct mm_struct *mm;
	struct files_struct *files;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[];
};

struct mm_struct {
	unsigned long start_stack, env_end;
};

struct files_struct {
	struct fdtable *fdt;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	void *private_data;
};

struct inode {
	struct super_block *i_sb;
	unsigned long i_ino;
};

struct super_block {
	unsigned long s_magic;
};

struct qstr {
	__u64 hash_len;
	const unsigned char *name;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
};

struct vfsmount {
	struct dentry *mnt_root;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
};

struct btf {
	void *data;
	__u32 data_size;
	__u32 id;
};

struct bpf_map {
	enum bpf_map_type map_type;
	__u32 key_size, value_size, max_entries, map_flags;
	__u32 id;
	char name[BPF_OBJ_NAME_LEN];
	__s64 *elem_count;
};

struct bpf_array {
	__u32 elem_size;
	char value[];
};

struct user_struct {
	struct {
		__u32 val;
	} uid;
};

struct bpf_prog_aux {
	__u32 id, used_map_cnt, func_cnt, func_info_cnt, nr_linfo, verified_insns, attach_btf_id;
	__u64 load_time;
	char name[BPF_OBJ_NAME_LEN];
	struct bpf_prog *prog, *dst_prog, **func;
	struct bpf_map **used_maps;
	struct user_struct *user;
	struct btf *btf, *attach_btf;
	void *func_info, *linfo, *jited_linfo;
};

struct bpf_prog {
	__u16 gpl_compatible : 1;
	enum bpf_prog_type type;
	enum bpf_attach_type expected_attach_type;
	__u32 len, jited_len;
	__u8 tag[BPF_TAG_SIZE];
	void *bpf_func;
	struct bpf_prog_aux *aux;
	struct bpf_insn insnsi[];
};
#pragma clang attribute pop

/* The contexts of iterators have the same layout in every kernel, so libbpf need not search for them. */
struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct bpf_iter__bpf_map {
	struct bpf_iter_meta *meta;
	struct bpf_map *map;
};

struct bpf_iter__bpf_prog {
	struct bpf_iter_meta *meta;
	struct bpf_prog *prog;
};

static __always_inline void *pointer_at(const void *array, __u32 index)
{
	void *pointer = NULL;

	bpf_probe_read_kernel(&pointer, sizeof(pointer), (void *const *)array + index);
	return pointer;
}

/* The same address, but as a number to the verifier, which may be added to and passed on. */
static __always_inline void *as_number(void *pointer)
{
	return pointer_at(&pointer, 0);
}

/* The running thread's, or NULL. */
static __always_inline struct file *file_of(__u32 fd)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct fdtable *table = BPF_CORE_READ(task, files, fdt);

	return fd < BPF_CORE_READ(table, max_fds) ? pointer_at(BPF_CORE_READ(table, fd), fd) : NULL;
}

#endif
