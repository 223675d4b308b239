/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The readers print nothing. They return 0, -ENODATA if the object has no build id, or another
 * negative errno; @id is then empty. An id longer than BUILD_ID_MAX is cut, as perf cuts it.
 */
#ifndef PERF_BPF_SYMBOL_ELF_BUILD_ID_H
#define PERF_BPF_SYMBOL_ELF_BUILD_ID_H

#include <libelf.h>

#include "format/abi.h"

int build_id__of_elf(struct build_id *id, Elf *elf);
int build_id__of_fd(struct build_id *id, int fd);
int build_id__of_kernel(struct build_id *id);

/* @name is as in /proc/modules. */
int build_id__of_module(struct build_id *id, const char *name);

/* False if either is empty. Old recordings pad a short id with zeroes, which does not matter. */
bool build_id__equal(const struct build_id *a, const struct build_id *b);

struct build_id_text {
	char hex[2 * BUILD_ID_MAX + 1];
};

struct build_id_text build_id__text(const struct build_id *id);

#endif
