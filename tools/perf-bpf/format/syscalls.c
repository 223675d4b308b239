// SPDX-License-Identifier: GPL-2.0-only
#include "format/syscalls.h"

#include <asm/unistd.h>
#include <stdio.h>

#define FIELD "\tfield:"

/* @list has a space before and after each word. */
static bool is_among(const char *word, const char *list)
{
	size_t len = strlen(word);

	for (const char *at = list; len && (at = strstr(at + 1, word));) {
		if (at[-1] == ' ' && at[len] == ' ')
			return true;
	}
	return false;
}

static void name_call(struct syscalls *calls, u32 nr, const char *name)
{
	struct syscall *call = &calls->all[nr];

	call->name = name;
	call->returns_address = is_among(name, " brk mmap mmap2 mremap shmat ");
	call->never_returns = is_among(name, " exit exit_group ");
	call->is_exec = is_among(name, " execve execveat ");
}

void syscalls__init(struct syscalls *calls)
{
	static const struct {
		u32 nr;
		const char *name;
	} names[] = {
#define SYSCALL(name) { __NR_##name, #name },
#include "syscall-names.h"
#undef SYSCALL
	};

	memset(calls, 0, sizeof(*calls));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].nr < NR_SYSCALLS - 1)
			name_call(calls, names[i].nr, names[i].name);
	}
}

/* Most "char *" are buffers, and most "const char *" are not. */
static bool is_string(const char *call, const char *type, const char *name)
{
	if (streq(type, "const char *"))
		return !is_among(name, " buf u_msg_ptr ");
	return streq(type, "char *") &&
	       (is_among(name, " filename dev_name dir_name type ") || starts_with(call, "umount"));
}

static enum arg_kind classify_pointer(const char *call, const char *type, const char *name)
{
	if (is_string(call, type, name))
		return ARG_STRING;
	if (streq(name, "argv"))
		return ARG_STRINGS;
	if (streq(type, "union bpf_attr *"))
		return ARG_BPF_ATTR;
	if (streq(type, "struct sockaddr *") && is_among(call, " bind connect sendto "))
		return ARG_SOCKADDR;
	if (streq(name, "rqtp"))
		return ARG_TIMESPEC;
	return ARG_HEX;
}

static bool is_descriptor(const char *call, const char *name)
{
	/*
	 * These arguments are descriptor numbers that need not be open, so do not look for their
	 * files.
	 */
	if (streq(call, "close_range"))
		return false;
	return ends_with(name, "fd") || starts_with(name, "fd_") ||
	       is_among(name, " fildes fdin fdout mountdirfd mqdes ");
}

static enum arg_kind classify(const char *call, const char *type, const char *name)
{
	if (starts_with(type, "const ") && !strchr(type, '*'))
		type += strlen("const ");
	if (strchr(type, '*') || starts_with(type, "cap_user_"))
		return classify_pointer(call, type, name);

	if (is_descriptor(call, name))
		return ARG_FD;
	if (streq(type, "umode_t") || streq(call, "umask"))
		return ARG_MODE;
	if (streq(name, "sig") && streq(type, "int"))
		return ARG_SIGNAL;
	if (streq(type, "unsigned long") &&
	    is_among(name, " addr start off brk new_addr newsp tls arg arg2 arg3 arg4 arg5 data "))
		return ARG_HEX;

	if (is_among(type, " long loff_t off_t "))
		return ARG_LONG;
	if (streq(type, "unsigned long") || is_among(type, " size_t u64 __u64 aio_context_t "))
		return ARG_ULONG;
	if (starts_with(type, "unsigned") || is_among(type, " u32 __u32 uint32_t uint qid_t "))
		return ARG_UINT;
	return ARG_INT;
}

/* "const char * filename" */
static void add_arg(struct syscall *call, char *declaration)
{
	struct syscall_arg *arg = &call->args[call->nr_args];
	char *name = strrchr(declaration, ' ');

	if (!name || starts_with(name, " common_") || starts_with(name, " __") ||
	    call->nr_args == NR_SYSCALL_ARGS)
		return;
	*name++ = '\0';

	snprintf(arg->name, sizeof(arg->name), "%s", name);
	arg->kind = classify(call->name, declaration, name);
	arg->names = syscall__value_names(call->name, name);
	call->nr_args++;
}

void syscall__describe(struct syscall *call, const char *format)
{
	char declaration[128];

	for (const char *at = format; (at = strstr(at, FIELD));) {
		at += strlen(FIELD);
		snprintf(declaration, sizeof(declaration), "%.*s", (int)strcspn(at, ";"), at);
		add_arg(call, declaration);
	}
	call->is_described = true;
}
