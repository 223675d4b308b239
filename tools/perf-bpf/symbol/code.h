/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bytes of a user or kernel function, its source lines, and the names of what it refers to.
 * User code comes from its ELF file. Kernel code comes from the recording, or else from the running
 * kernel if that is the recorded one, or else from vmlinux or the module's file.
 *
 * Not thread-safe. What a reader hands out lives as long as it does. Missing code is no error, so
 * the functions return 0 or -ENOMEM unless they say otherwise.
 */
#ifndef PERF_BPF_SYMBOL_CODE_H
#define PERF_BPF_SYMBOL_CODE_H

#include <sys/stat.h>

#include "symbol/kernel/kcore.h"
#include "symbol/symbolizer.h"

/* Far above the largest functions of browsers and interpreters. */
#define MAX_FUNCTION_SIZE_MIB 4

struct code_file;

enum code_origin {
	CODE_FROM_FILE,
	CODE_FROM_RECORDING,
	CODE_FROM_KERNEL,
};

static inline const char *code_origin__name(enum code_origin origin)
{
	return origin == CODE_FROM_FILE	  ? "file" :
	       origin == CODE_FROM_KERNEL ? "kernel" :
					    "recording";
}

struct function_code {
	/* The caller sets these, from a struct place. */
	struct code_addr start;
	const char *name;
	u32 size; /* becomes that of @bytes */

	const u8 *bytes; /* NULL if they are not to be had */
	u64 addr; /* as objdump has it; for the kernel, where it ran */
	const char *arch; /* as uname has it; may be NULL */
	bool is_big_endian;
	enum code_origin origin;

	/* Private. */
	struct code_file *file;
	u64 module_addr, module_debug_addr;
};

/* What an instruction refers to: a place, or else only a name, which the loader resolves. */
struct code_reference {
	struct code_addr at; /* its dso is NULL if there is none */
	const char *name;
};

/* With @symbolizer set and the rest zeroed, it is empty. */
struct code_reader {
	struct symbolizer *symbolizer;
	struct hash_index by_dso;
	ARRAY(struct code_file *) files;
	struct arena arena;

	bool has_tried_kernel;
	struct kcore kcore;
	struct kernel_table *running;
};

void code_reader__deinit(struct code_reader *reader);

int code_reader__read(struct code_reader *reader, struct function_code *code);

/* As symbolizer__lines(), for the instruction at @offset. */
int code_reader__lines(struct code_reader *reader, const struct function_code *code, u32 offset,
		       struct source_line *lines, int room);

/* Where the linked address @addr is in the object of the user function @code. */
struct code_addr function_code__locate(const struct function_code *code, u64 addr);

/* What the loader puts in the pointer at @addr, such as a slot of the global offset table. */
int function_code__pointer(const struct function_code *code, u64 addr,
			   struct code_reference *reference);

/*
 * In a module's file, an operand is blank until the module is loaded. True if that is so for the
 * instruction of @size bytes at @offset. Then @name is what it refers to, or NULL if that has no name.
 */
bool function_code__is_relocated(const struct function_code *code, u32 offset, u32 size,
				 const char **name);

/* The @index'th of the libraries that its object needs, or NULL. */
const char *function_code__library(const struct function_code *code, size_t index);

/* Finds the one function of that name in @dso that others can call. @at's dso is NULL if none. */
int code_reader__find(struct code_reader *reader, const struct dso *dso, const char *name,
		      struct code_addr *at);

/*
 * The status of the file that holds @code, if that is at the path where it ran, or the user named it.
 * False for a copy, whose owner and age say nothing about who built it, or when.
 */
bool function_code__stat_original(const struct function_code *code, struct stat *st);

#endif
