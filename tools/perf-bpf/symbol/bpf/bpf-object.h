/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A BPF object file, as the compiler made it: its functions with their instructions and lines, and
 * its DWARF. The file is untrusted. For one thread at a time, and nothing here prints.
 */
#ifndef PERF_BPF_SYMBOL_BPF_OBJECT_H
#define PERF_BPF_SYMBOL_BPF_OBJECT_H

#include "symbol/bpf/bpf-lines.h"
#include "symbol/dwarf/dwarf-lines.h"
#include "disasm/bytecode.h"

/* Cilium's largest have about 10 MiB. */
#define MAX_BPF_OBJECT_SIZE (256 * MiB)

enum slot_flag {
	SLOT_IS_RELOCATED = 1 << 0, /* by CO-RE, so the loader changes its constant */
	SLOT_IS_TARGET = 1 << 1, /* of a jump */
};

/* A section with programs or subprograms in it. */
struct code_section {
	struct bytecode code;
	u8 *flags; /* for each slot */
	u64 addr; /* that we give it in the DWARF */
	ARRAY(struct bpf_line) lines; /* in order; their @insn is a slot of this section */
};

struct object_func {
	const char *name;
	const struct code_section *section;
	u32 first_slot, end_slot;
	const struct bpf_line *lines;
	u32 nr_lines;
};

/* When zeroed, it is closed. It must not move. */
struct bpf_object_file {
	char *path; /* for people */
	ARRAY(struct object_func) funcs; /* by name */
	bool is_named; /* by the user, who wants to know if it is the wrong one */
	const char *problem; /* after -EBADMSG: what is wrong with it */

	/* Private. */
	struct elf_file elf;
	struct btf *btf;
	struct code_section *sections; /* by ELF index */
	size_t nr_sections;
	struct dwarf_lines dwarf;
	int dwarf_err;
	bool has_read_dwarf;
};

bool bpf_object_file__starts_at(int fd, u64 offset);

/*
 * The size of the BPF object that starts at @offset of @fd, going by its headers. 0 if none does.
 * Skeletons and Go programs have such objects among their data.
 */
u64 bpf_object_file__size_at(int fd, u64 offset);

/*
 * Reads @size bytes of @fd, and keeps no descriptor. Returns 0, -EBADMSG, or another negative errno.
 * Close it even if this fails.
 */
int bpf_object_file__read(struct bpf_object_file *file, const char *path, int fd, u64 offset,
			  u64 size);
void bpf_object_file__close(struct bpf_object_file *file);

/* The first function with @name, or NULL. Others of that name follow it. */
const struct object_func *bpf_object_file__find(const struct bpf_object_file *file,
						const char *name);

/* The DWARF is read on first use. Returns 0, -ENODATA if there is none, -EBADMSG or -ENOMEM. */
int bpf_object_file__inlines(struct bpf_object_file *file, const struct object_func *func,
			     struct dwarf_inlines *inlines);

/* The address in the DWARF of one of @func's lines. */
static inline u64 object_func__line_addr(const struct object_func *func, u32 index)
{
	return func->section->addr + (u64)func->lines[index].insn * BYTECODE_SLOT_SIZE;
}

/* For bpf-object.c: finds the functions, from .BTF and .BTF.ext. */
int bpf_object_file__read_btf(struct bpf_object_file *file);

static inline int bpf_object_file__fail(struct bpf_object_file *file, const char *problem)
{
	file->problem = problem;
	return -EBADMSG;
}

#endif
