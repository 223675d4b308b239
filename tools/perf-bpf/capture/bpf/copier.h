/* SPDX-License-Identifier: GPL-2.0-only */
/* Saves programs from inside the kernel, however soon they are closed. Nothing here prints. */
#ifndef PERF_BPF_CAPTURE_BPF_COPIER_H
#define PERF_BPF_CAPTURE_BPF_COPIER_H

#include "env/env.h"

/* Every name of ours in the kernel starts so. */
#define OUR_PROG_PREFIX "perf_bpf_"

enum copier_hook {
	HOOK_SYS_EXIT, /* attaches at once, but every system call passes through it */
	HOOK_FENTRY, /* costs other calls nothing, but is slow to attach, and not always there */
	NR_COPIER_HOOKS,
};

struct bpf_copier;

int bpf_copier__new(struct bpf_copier **copier);
void bpf_copier__delete(struct bpf_copier *copier);

/* The slow part of attaching, for a caller that must later be quick. */
int bpf_copier__load(struct bpf_copier *copier, enum copier_hook hook);

/* One thread may change one hook while another changes the other, or takes copies. */
int bpf_copier__attach(struct bpf_copier *copier, enum copier_hook hook);
void bpf_copier__detach(struct bpf_copier *copier, enum copier_hook hook);

/* Readable when much is waiting, though not for every program. */
int bpf_copier__fd(const struct bpf_copier *copier);

/* @prog is the function's to keep or free. @btf is not, and may be empty. */
typedef int (*prog_copy_fn)(void *ctx, struct prog *prog, const void *btf, u32 btf_size);

/* Hands over the programs that have come, as the info call would give them to this user. */
int bpf_copier__take(struct bpf_copier *copier, prog_copy_fn fn, void *ctx);

/* bpf-copy.c: makes a program of the bytes that bpf-copy.h describes. @in is left at its BTF. */
int prog__from_copy(struct cursor *in, bool may_see_code, struct prog **prog);

#endif
