/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the kernel about programs. Nothing here prints. */
#ifndef PERF_BPF_CAPTURE_BPF_INFO_H
#define PERF_BPF_CAPTURE_BPF_INFO_H

#include <bpf/bpf.h>

#include "env/env.h"

/* Fills in a bpf_prog_info or the like. Returns 0 or a negative errno. */
#define bpf__get_info(fd, info) bpf_obj_get_info_by_fd(fd, info, &(u32){ sizeof(*(info)) })

/* A program with all the arrays that the kernel lets us see. Free it with free(). */
int prog__fetch(int fd, struct prog **prog);

/*
 * These add to @env what it lacks: a program and its BTF, or just BTF. They return -ENOENT if it is
 * gone, and -EPERM if we may not open it. A program stays in @env even if its BTF cannot be had.
 */
int perf_env__fetch_prog(struct perf_env *env, u32 id);
int perf_env__fetch_btf(struct perf_env *env, u32 id);

/* The program that is pinned at @path, or whose link is. -EINVAL if that is anything else. */
int bpf__pinned_prog(const char *path, u32 *id);

/* 0 if we may list and open the programs of other processes, or else why not. */
int bpf__may_list_progs(void);

#endif
