/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The name of the file behind a descriptor, at the moment of the call. By the time that a reader
 * could look in /proc, the number may stand for another file.
 */
#ifndef PERF_BPF_CAPTURE_SYSCALL_FILES_BPF_H
#define PERF_BPF_CAPTURE_SYSCALL_FILES_BPF_H

#include <linux/magic.h>

#include "capture/syscall/scratch.bpf.h"

#define MAX_STEPS 48
#define MAX_NAME 256

__noinline int add_name(__u64 name)
{
	struct scratch *scratch = scratch_of(ENTRY);
	char *end = scratch ? scratch__end(scratch) : NULL;
	long size = end ? bpf_probe_read_kernel_str(end, MAX_NAME, (void *)name) : -1;

	if (size <= 0)
		return -1;
	scratch->record.size += size;
	return 0;
}

/* Returns whether it got to the root. */
static __always_inline bool add_path(struct vfsmount *vfsmount, struct dentry *dentry)
{
	__u64 offset = bpf_core_field_offset(struct mount, mnt);
	struct mount *mount = (void *)vfsmount - offset;

	for (int i = 0; i < MAX_STEPS; i++) {
		struct dentry *parent = BPF_CORE_READ(dentry, d_parent);
		struct mount *outer;

		if (dentry != BPF_CORE_READ(mount, mnt.mnt_root)) {
			if (dentry == parent || add_name((__u64)BPF_CORE_READ(dentry, d_name.name)))
				return false;
			dentry = parent;
			continue;
		}
		outer = BPF_CORE_READ(mount, mnt_parent);
		if (outer == mount)
			return true;
		dentry = BPF_CORE_READ(mount, mnt_mountpoint);
		mount = outer;
	}
	return false;
}

static __always_inline void add_bpf_name(struct file *file, const unsigned char *kind)
{
	void *object = BPF_CORE_READ(file, private_data);
	union {
		char text[16];
		__u64 start;
	} name = {};

	bpf_probe_read_kernel_str(name.text, sizeof(name.text), kind);
	if (name.start == *(const __u64 *)"bpf-map")
		add_name((__u64)object + bpf_core_field_offset(struct bpf_map, name));
	else if (name.start == *(const __u64 *)"bpf-prog")
		add_name((__u64)BPF_CORE_READ((struct bpf_prog *)object, aux) +
			 bpf_core_field_offset(struct bpf_prog_aux, name));
}

static __always_inline __u64 mix(__u64 hash, __u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

__noinline int copy_file(__u32 arg, __u32 fd)
{
	struct scratch *scratch = scratch_of(ENTRY);
	struct syscall_piece *piece = scratch ? scratch__end(scratch) : NULL;
	struct file *file = (int)fd < 0 ? NULL : file_of(fd);
	struct file_piece about = {};
	struct vfsmount *mount;
	struct dentry *dentry, *parent;
	struct inode *inode;
	__u32 start;

	if (!piece || !file)
		return 0;
	mount = BPF_CORE_READ(file, f_path.mnt);
	dentry = BPF_CORE_READ(file, f_path.dentry);
	parent = BPF_CORE_READ(dentry, d_parent);
	inode = BPF_CORE_READ(file, f_inode);
	about.inode = BPF_CORE_READ(inode, i_ino);

	/* The key includes the count of losses, so that after a loss we send each name again. */
	about.key = mix(mix(mix(scratch->nr_losses, (__u64)mount), (__u64)parent), about.inode);
	about.key = mix(about.key, BPF_CORE_READ(dentry, d_name.hash_len)) ?: 1;
	if (scratch->known_files[about.key % NR_KNOWN_FILES] == about.key) {
		__builtin_memcpy(piece + 1, &about.key, sizeof(about.key));
		scratch__add_piece(scratch, piece, arg, PIECE_FILE, sizeof(about.key));
		return 0;
	}

	scratch__add_piece(scratch, piece, arg, PIECE_FILE, sizeof(about));
	start = scratch->record.size;
	about.magic = BPF_CORE_READ(inode, i_sb, s_magic);
	about.is_pseudo = parent == dentry && dentry != BPF_CORE_READ(mount, mnt_root);
	if (about.is_pseudo)
		add_name((__u64)BPF_CORE_READ(dentry, d_name.name));
	else
		about.is_cut = !add_path(mount, dentry);

	/* These all have one inode, and nothing else tells them apart. */
	if (about.magic == ANON_INODE_FS_MAGIC) {
		add_bpf_name(file, BPF_CORE_READ(dentry, d_name.name));
		about.key = 0;
	} else {
		scratch->known_files[about.key % NR_KNOWN_FILES] = about.key;
	}
	__builtin_memcpy(piece + 1, &about, sizeof(about));
	piece->size += scratch->record.size - start;
	return 0;
}

#endif
