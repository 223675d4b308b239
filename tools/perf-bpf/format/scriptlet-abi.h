/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a scriptlet and perf-bpf agree on. It is installed as <perf-bpf/abi.h>, and both compiled
 * scriptlets and recordings hold it, so it may only grow.
 */
#ifndef PERF_BPF_FORMAT_SCRIPTLET_ABI_H
#define PERF_BPF_FORMAT_SCRIPTLET_ABI_H

#ifndef __VMLINUX_H__
#include <linux/types.h>
#endif

/* The map that a scriptlet prints to, and unless the user says otherwise, its event. */
#define PERF_BPF_STDOUT "__bpf_stdout__"

/* This map has a bit for each thread id, which is set if that is no target. */
#define PERF_BPF_IGNORED "__bpf_ignored__"
#define PERF_BPF_TID_WORDS (4 * 1024 * 1024 / 64)

/* The one value of the map __bpf_state__. */
struct perf_bpf_state {
	__u64 dropped; /* lines for which no buffer was free */
	__u64 btf_id; /* the scriptlet's own, which the loader fills in */
};

/* A sample is plain text, or starts with one of these. No text has a NUL at either end. */
#define PERF_BPF_FORMAT 0x00466200
#define PERF_BPF_STRUCT 0x00536200

#define PERF_BPF_MAX_ARGS 12

/* Then a __u64 for each argument, the format, and the strings, each with its NUL. */
struct perf_bpf_format {
	__u32 magic;
	__u16 nr_args;
	__u16 strings; /* a bit for each argument that has one */
};

/* Then the value. */
struct perf_bpf_struct {
	__u32 magic;
	__u32 size;
	__u32 btf_id;
	__u32 type_id;
};

/* Bucket 0 counts zeroes, and bucket N the values from 2^(N-1) to 2^N - 1. */
struct log2_histogram {
	__u64 buckets[65];
};

#endif
