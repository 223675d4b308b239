/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the code reader share. Not for use elsewhere. */
#ifndef PERF_BPF_SYMBOL_CODE_STATE_H
#define PERF_BPF_SYMBOL_CODE_STATE_H

#include "symbol/code.h"
#include "symbol/module-file.h"
#include "symbol/object-state.h"

struct loaded_pointer {
	u64 addr;
	const char *name; /* or else it points to @target, in the same object */
	u64 target;
};

/* What has been read of one dso. Each part is loaded when it is first needed. */
struct code_file {
	struct object *object;

	bool has_pointers;
	ARRAY(struct loaded_pointer) pointers; /* by address */

	bool has_vmlinux;
	struct kernel_table vmlinux;
	u64 shift; /* from the recording's addresses to those of @vmlinux */

	bool has_module;
	struct module_file module, module_debug;
};

/* For a DSO_KERNEL or DSO_MODULE. */
int code_reader__read_kernel(struct code_reader *reader, struct function_code *code);
int code_file__find_in_kernel(struct code_file *file, const char *name, struct code_addr *at);

/* Points @code at its bytes, which start at @offset in @file, and at the machine that they are for. */
void function_code__take(struct function_code *code, const struct elf_file *file, u64 offset);

#endif
