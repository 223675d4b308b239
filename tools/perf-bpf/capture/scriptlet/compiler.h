/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns scriptlets into BPF objects, with clang or from the cache. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_COMPILER_H
#define PERF_BPF_CAPTURE_SCRIPTLET_COMPILER_H

#include "base/parse.h"
#include "capture/scriptlet/private-cache.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define WHY_NO_BTF "there is no " KERNEL_BTF "; use a kernel with CONFIG_DEBUG_INFO_BTF"

struct compiler_opts {
	const char *clang; /* NULL for the one on PATH */
	struct word_list args;
};

/* With @opts set and the rest zeroed, it is ready. The rest is set up on first use. */
struct compiler {
	const struct compiler_opts *opts;
	struct private_cache cache;
	struct buf folder; /* in the cache, for the running kernel */
};

void compiler__deinit(struct compiler *compiler);

/* Adds the object to @object. clang's messages go to stderr as they are. */
int compiler__build(struct compiler *compiler, const char *source, struct buf *object);

/* The cause and the fix if no scriptlet could be compiled with the default options, or else NULL. */
const char *compiler__why_unusable(void);

/* Adds the path of our installed folder @name, which is "include" or "examples", if it exists. */
bool installed_folder(const char *name, struct buf *path);

/* kernel-header.c: adds the path of a folder in @cache with the running kernel's vmlinux.h. */
int kernel_header__prepare(const struct private_cache *cache, struct buf *folder);

#endif
