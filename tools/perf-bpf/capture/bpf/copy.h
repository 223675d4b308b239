/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What copier.bpf.c sends for each program, in chunks that the reader joins. In order: a struct
 * copy_head; a struct copy_func and the code of each function; a struct copy_map for each map; the
 * bytecode, function info, line info, JIT line info and BTF.
 */
#ifndef PERF_BPF_CAPTURE_BPF_COPY_H
#define PERF_BPF_CAPTURE_BPF_COPY_H

#include <linux/bpf.h>

#define COPY_CHUNK_SIZE 16384
#define COPY_RING_SIZE (16 << 20)

/* A CPU copies one program at a time. */
struct copy_chunk_head {
	__u32 cpu;
	__u32 offset;
	__u32 is_last;
};

struct copy_head {
	__u64 load_time;
	__u32 id, type, uid, is_gpl, verified_insns;
	__u32 btf_id, btf_size, attach_btf_obj_id, attach_btf_id;
	__u32 nr_funcs, nr_maps, nr_insns, nr_func_infos, nr_lines, nr_jited_lines;
	__u8 tag[BPF_TAG_SIZE];
	char name[BPF_OBJ_NAME_LEN];
};

struct copy_func {
	__u64 addr;
	__u32 len;
	__u32 nr_insns; /* of bytecode */
	__u8 tag[BPF_TAG_SIZE];
};

/* Bytecode in the kernel has these addresses where the info call shows the id. */
struct copy_map {
	__u64 addr;
	__u64 value_addr;
	__u32 value_size; /* 0 unless it holds global variables */
	__u32 id;
};

#endif
