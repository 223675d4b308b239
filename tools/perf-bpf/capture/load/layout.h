/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libbpf gives the kernel a program with copies of its subprograms appended, and the verifier's log
 * numbers the instructions of that. This finds where each of the object's functions ended up.
 */
#ifndef PERF_BPF_CAPTURE_LOAD_LAYOUT_H
#define PERF_BPF_CAPTURE_LOAD_LAYOUT_H

#include <bpf/libbpf.h>

#include "symbol/bpf/bpf-object.h"

struct placed_func {
	const struct object_func *func; /* NULL if the object has no BTF for it */
	u32 first_slot, end_slot;
};

/* In order, and together they cover the program. */
typedef ARRAY(struct placed_func) prog_layout;

/* libbpf must have tried to load @prog. Returns 0 or -ENOMEM. */
int prog_layout__init(prog_layout *layout, const struct bpf_object_file *file,
		      const struct bpf_program *prog);

/* The line that @slot is in, or NULL. */
const struct bpf_line *prog_layout__line(const prog_layout *layout, u32 slot);

#endif
