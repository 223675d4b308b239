/* SPDX-License-Identifier: GPL-2.0-only */
/* This machine's system calls, and what their arguments mean. */
#ifndef PERF_BPF_FORMAT_SYSCALLS_H
#define PERF_BPF_FORMAT_SYSCALLS_H

#include "base/types.h"
#include "format/syscall-record.h"

enum arg_kind {
	ARG_HEX,
	ARG_INT,
	ARG_UINT,
	ARG_LONG,
	ARG_ULONG,
	ARG_MODE,
	ARG_SIGNAL,
	ARG_FD,
	ARG_STRING,
	ARG_STRINGS,
	ARG_TIMESPEC,
	ARG_SOCKADDR, /* the next argument is its size */
	ARG_BPF_ATTR, /* likewise */

	/* Only in bpf()'s attr. */
	ARG_BPF_NAME,
	ARG_BPF_ENUM,
};

/* A flag, or one of the choices that a group of bits has. A list ends with a mask of 0. */
struct value_name {
	u64 mask, value;
	const char *name;
};

struct syscall_arg {
	char name[24];
	enum arg_kind kind;
	const struct value_name *names; /* may be NULL */
};

struct syscall {
	const char *name; /* NULL if no call has that number */
	bool is_wanted;
	bool is_described; /* or else all its arguments are ARG_HEX */
	bool returns_address;
	bool never_returns;
	bool is_exec;
	u32 nr_args;
	struct syscall_arg args[NR_SYSCALL_ARGS];
};

struct syscalls {
	struct syscall all[NR_SYSCALLS];
};

/* Gives each its name. None is wanted or described. */
void syscalls__init(struct syscalls *calls);

/* Takes the arguments from the text of its sys_enter tracepoint's format. */
void syscall__describe(struct syscall *call, const char *format);

/* syscall-flags.c: the names of that argument's values, or NULL if they have none. */
const struct value_name *syscall__value_names(const char *call, const char *arg);

/* A member of union bpf_attr. A list ends with one that has no name. */
struct bpf_field {
	const char *name;
	enum arg_kind kind;
	u8 offset, size;
	const char *enum_name; /* in the kernel's BTF, for ARG_BPF_ENUM */
};

#define NR_BPF_COMMANDS 64
#define MAX_BPF_ATTR 160

/* syscall-bpf.c: those that @command uses, or NULL if we do not know it. */
const struct bpf_field *bpf_command__fields(u32 command);

/* Such a field has a piece, numbered on from FIRST_BPF_EXTRA. No command has more than three. */
static inline bool bpf_field__has_piece(const struct bpf_field *field)
{
	return field->kind == ARG_FD || field->kind == ARG_STRING;
}

#endif
