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
 * Adds a program and its BTF to @env, if that lacks them. Returns -ENOENT if it is gone, and -EPERM
 * if we may not open it. The program stays in @env even if its BTF cannot be had.
 */
int perf_env__fetch_prog(struct perf_env *env, u32 id);

/* The program that is pinned at @path, or whose link is. -EINVAL if that is anything else. */
int bpf__pinned_prog(const char *path, u32 *id);

struct bpf_object;

/* How often the kernel did not run one of its programs because another was running. */
u64 bpf_object__count_missed(const struct bpf_object *object);

/* 0 if we may list and open the programs of other processes, or else why not. */
int bpf__may_list_progs(void);

/* The info of program @id, without its arrays. False if it is gone, or we may not open it. */
bool bpf__prog_info(u32 id, struct bpf_prog_info *info);

#endif
