/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The limit on open files.
 *
 * Much of our code, and of libbpf's, takes a failed open to mean that a file is absent or that the
 * kernel lacks a feature. Running out of descriptors would then give an incomplete result, or be
 * blamed on something else. So we never run out: the descriptors just under the limit are a reserve
 * for brief opens, and for the few that each command keeps. Code that keeps a number of descriptors
 * that grows with its input calls fd_limit__check() first.
 *
 * -EMFILE needs no message: main() reports it, with the fix.
 */
#ifndef PERF_BPF_BASE_FD_LIMIT_H
#define PERF_BPF_BASE_FD_LIMIT_H

#include "base/types.h"

/*
 * Raises the soft limit to the hard one, and sets the reserve aside. Call it once, before there are
 * threads. Returns 0, or -EMFILE if the limit has no room for the reserve.
 */
int fd_limit__init(void);

/* Returns 0 if @nr more descriptors can be kept open without touching the reserve, or -EMFILE. */
int fd_limit__check(size_t nr);

/* For a child that runs the user's command: gives it the soft limit that we were started with. */
void fd_limit__restore(void);

/* The limit in force, for messages. */
u64 fd_limit__get(void);

#endif
