/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where each function of the running kernel starts and ends, without its name. They cover only
 * code: no data of the kernel or of a module, and no start-up code, whose memory has been reused.
 */
#ifndef PERF_BPF_CAPTURE_SYNTH_KERNEL_FUNCTIONS_H
#define PERF_BPF_CAPTURE_SYNTH_KERNEL_FUNCTIONS_H

#include "base/array.h"
#include "base/hash.h"
#include "symbol/kernel/kallsyms.h"

typedef ARRAY(u64) edge_list;

/* When zeroed, it is empty. */
struct kernel_functions {
	edge_list image; /* where each function starts, and then where the last one ends */
	edge_list modules,
		module_ends; /* where each function starts, and each module's code ends */
	bool is_image_whole, is_sorted;

	u64 module; /* a hash of the name of the one that is being listed */
	int err;
};

void kernel_functions__deinit(struct kernel_functions *functions);

/* Takes the lines of /proc/kallsyms, in their order. A failure stays in @err. */
void kernel_functions__add(struct kernel_functions *functions, const struct kallsyms_entry *entry);

/* Returns the size of the function that @addr is in and sets @start, or returns 0. */
u64 kernel_functions__find(struct kernel_functions *functions, u64 addr, u64 *start);

#endif
