/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the kernel about programs. Nothing here prints. */
#ifndef PERF_BPF_CAPTURE_BPF_INFO_H
#define PERF_BPF_CAPTURE_BPF_INFO_H

#include "env/env.h"

/* A program with all the arrays that the kernel lets us see. Free it with free(). */
int prog__fetch(int fd, struct prog **prog);

/*
 * These add to @env what it lacks: a program and its BTF, or just BTF. They return -ENOENT if it is
 * gone, and -EPERM if we may not open it. A program stays in @env even if its BTF cannot be had.
 */
int perf_env__fetch_prog(struct perf_env *env, u32 id);
int perf_env__fetch_btf(struct perf_env *env, u32 id);

/* 0 if we may list and open the programs of other processes, or else why not. */
int bpf__may_list_progs(void);

#endif
