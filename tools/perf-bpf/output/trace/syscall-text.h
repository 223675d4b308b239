/* SPDX-License-Identifier: GPL-2.0-only */
/* One system call as text: "openat(dfd: CWD, filename: "x", flags: RDONLY)" and its result. */
#ifndef PERF_BPF_OUTPUT_TRACE_SYSCALL_TEXT_H
#define PERF_BPF_OUTPUT_TRACE_SYSCALL_TEXT_H

#include "base/array.h"
#include "base/buf.h"
#include "base/cursor.h"
#include "format/syscalls.h"

/* A call that has been entered. When zeroed, it is none. */
struct call {
	struct syscall_record record;
	struct buf pieces; /* as in the record, but that each PIECE_FILE is the file's name */
};

struct known_file {
	u64 key;
	struct buf name;
};

struct kernel_enum {
	const char *name;
	const struct btf_type *type; /* NULL if there is none */
};

/* With @calls set and the rest zeroed, it is ready. */
struct syscall_printer {
	const struct syscalls *calls;
	ARRAY(struct known_file) files; /* NR_KNOWN_FILES for each CPU, as the BPF side has them */

	/* Read when bpf() first needs the name of a constant. */
	struct btf *kernel_btf;
	ARRAY(struct kernel_enum) enums;
};

void syscall_printer__deinit(struct syscall_printer *printer);

static inline const struct syscall *syscall_printer__find(const struct syscall_printer *printer,
							  const struct syscall_record *record)
{
	bool is_known = record->nr < NR_SYSCALLS && !(record->flags & SYSCALL_IS_COMPAT);

	return &printer->calls->all[is_known ? record->nr : NR_SYSCALLS - 1];
}

/* syscall-pieces.c: every entry must come here, in its CPU's order. Return 0 or -ENOMEM. */
int call__take_entry(struct call *call, struct syscall_printer *printer, u32 cpu,
		     struct cursor pieces);
int call__take_exit(struct call *call, struct cursor pieces);

/* Takes the next of the pieces in @in that is for @arg. */
bool next_piece(struct cursor *in, u32 arg, struct syscall_piece *piece, const char **data);

static inline struct cursor call__pieces(const struct call *call)
{
	return cursor__over(call->pieces.data, call->pieces.len, false);
}

/* syscall-text.c */
void syscall_printer__name(const struct syscall_printer *printer,
			   const struct syscall_record *record, struct buf *out);
void syscall_printer__call(struct syscall_printer *printer, const struct call *call,
			   struct buf *out);
void syscall__print_result(const struct syscall *syscall, s64 result, struct buf *out);

/* "ENOENT", or NULL. */
const char *errno_name(u32 number);

static inline bool is_errno(s64 result)
{
	return result < 0 && result >= -4095;
}

/* Adds @value, with what the pieces numbered @arg say about it. */
void call__print_value(const struct call *call, u32 arg, enum arg_kind kind, u64 value,
		       struct buf *out);

/* syscall-structs.c: these return false, and add nothing, if there are too few bytes. */
bool print_timespec(const char *data, size_t size, struct buf *out);
bool print_sockaddr(const char *data, size_t size, struct buf *out);
void syscall_printer__bpf(struct syscall_printer *printer, const struct call *call,
			  struct buf *out);

#endif
