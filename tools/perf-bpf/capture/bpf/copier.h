/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The copier is a BPF program of ours that copies each new program's code into a ring buffer,
 * before the loader's system call returns. So it gets programs however soon they are closed. Create
 * it, attach it to one of the hooks, and take the copies. Nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_BPF_COPIER_H
#define PERF_BPF_CAPTURE_BPF_COPIER_H

#include "env/env.h"

/* All our programs and maps have names that start with this. */
#define OUR_PROG_PREFIX "perf_bpf_"

enum copier_hook {
	HOOK_SYS_EXIT, /* attaches at once, but every system call passes through it */
	HOOK_FENTRY, /* costs other calls nothing, but is slow to attach, and not always there */
	NR_COPIER_HOOKS,
};

struct bpf_copier;

int bpf_copier__new(struct bpf_copier **copier);
void bpf_copier__delete(struct bpf_copier *copier);

/* Loads the program for @hook without attaching it, so that attaching later is quick. */
int bpf_copier__load(struct bpf_copier *copier, enum copier_hook hook);

/* One thread may change one hook while another changes the other, or takes copies. */
int bpf_copier__attach(struct bpf_copier *copier, enum copier_hook hook);
void bpf_copier__detach(struct bpf_copier *copier, enum copier_hook hook);

/* Readable when the ring is filling up. It is not signalled for every program. */
int bpf_copier__fd(const struct bpf_copier *copier);

/* The function takes @prog. @btf is only borrowed, and may be empty. */
typedef int (*prog_copy_fn)(void *ctx, struct prog *prog, const void *btf, u32 btf_size);

/*
 * Calls @fn for each program that has arrived. Each has only what the info call would show this
 * user.
 */
int bpf_copier__take(struct bpf_copier *copier, prog_copy_fn fn, void *ctx);

/* copy.c: builds a program from the bytes that copy.h describes, and leaves @in at its BTF. */
int prog__from_copy(struct cursor *in, bool may_see_code, struct prog **prog);

#endif
