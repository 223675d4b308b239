// SPDX-License-Identifier: GPL-2.0-only
#include "output/trace/syscall-text.h"

#include <bpf/btf.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "output/common/quote.h"

/* A call that a signal interrupts ends with one of these, which the process never sees. */
#define FIRST_KERNEL_ERRNO 512
static const char *const kernel_errnos[] = {
	"ERESTARTSYS", "ERESTARTNOINTR",	"ERESTARTNOHAND",
	"ENOIOCTLCMD", "ERESTART_RESTARTBLOCK", [524 - FIRST_KERNEL_ERRNO] = "ENOTSUPP",
};

void syscall_printer__deinit(struct syscall_printer *printer)
{
	array__for_each(file, &printer->files)
		buf__deinit(&file->name);
	array__deinit(&printer->files);
	array__deinit(&printer->enums);
	btf__free(printer->kernel_btf);
}

const char *errno_name(u32 number)
{
	if (number - FIRST_KERNEL_ERRNO < ARRAY_SIZE(kernel_errnos))
		return kernel_errnos[number - FIRST_KERNEL_ERRNO];
	return strerrorname_np(number);
}

void syscall__print_result(const struct syscall *syscall, s64 result, struct buf *out)
{
	const char *name = is_errno(result) ? errno_name(-result) : NULL;

	if (name && starts_with(name, "ERESTART"))
		buf__printf(out, "? %s (Interrupted by a signal)", name);
	else if (name)
		buf__printf(out, "-1 %s (%s)", name, strerrordesc_np(-result) ?: "Not supported");
	else if (is_errno(result))
		buf__printf(out, "-1 errno %lld", -result);
	else if (syscall->returns_address && result)
		buf__address(out, result);
	else
		buf__signed(out, result);
}

static void print_names(const struct value_name *names, u32 value, struct buf *out)
{
	u64 named = 0;

	for (; names->name; names++) {
		if ((names->mask & named) || (value & names->mask) != names->value)
			continue;
		buf__puts(out, named ? "|" : "");
		buf__puts(out, names->name);
		named |= names->mask;
	}
	if (value & ~named) {
		buf__puts(out, named ? "|" : "");
		buf__address(out, value & ~named);
	}
}

static void print_string(const char *data, size_t size, struct buf *out)
{
	buf__quoted(out, data, size);
	if (size && data[size - 1])
		buf__puts(out, "...");
}

static void print_strings(const struct call *call, u32 arg, struct buf *out)
{
	struct cursor in = call__pieces(call);
	struct syscall_piece piece;
	const char *data;

	for (bool is_first = true; next_piece(&in, arg, &piece, &data); is_first = false) {
		buf__puts(out, is_first ? "[" : ", ");
		if (piece.kind == PIECE_MORE)
			buf__puts(out, "...");
		else
			print_string(data, piece.size, out);
	}
	buf__putc(out, ']');
}

static void print_number(enum arg_kind kind, u64 value, struct buf *out)
{
	if (kind == ARG_FD && (int)value == AT_FDCWD)
		buf__puts(out, "CWD");
	else if (kind == ARG_SIGNAL && sigabbrev_np(value))
		buf__puts(out, sigabbrev_np(value));
	else if (kind == ARG_MODE)
		buf__printf(out, "%#03o", (u16)value);
	else if (kind == ARG_INT || kind == ARG_FD || kind == ARG_SIGNAL)
		buf__signed(out, (int)value);
	else if (kind == ARG_LONG)
		buf__signed(out, value);
	else if (kind == ARG_UINT || kind == ARG_ULONG)
		buf__decimal(out, kind == ARG_UINT ? (u32)value : value, 0, ' ');
	else
		buf__address(out, value);
}

void call__print_value(const struct call *call, u32 arg, enum arg_kind kind, u64 value,
		       struct buf *out)
{
	struct cursor in = call__pieces(call);
	struct syscall_piece piece;
	const char *data;

	if (kind < ARG_FD || !next_piece(&in, arg, &piece, &data)) {
		print_number(kind, value, out);
	} else if (kind == ARG_FD) {
		print_number(kind, value, out);
		buf__putc(out, '<');
		buf__add(out, data, piece.size);
		buf__putc(out, '>');
	} else if (kind == ARG_STRING) {
		print_string(data, piece.size, out);
	} else if (kind == ARG_STRINGS) {
		print_strings(call, arg, out);
	} else if (!(kind == ARG_TIMESPEC && print_timespec(data, piece.size, out)) &&
		   !(kind == ARG_SOCKADDR && print_sockaddr(data, piece.size, out))) {
		buf__address(out, value);
	}
}

static u32 count_futex_args(u32 operation)
{
	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_UNLOCK_PI:
	case FUTEX_TRYLOCK_PI:
		return 2;
	case FUTEX_WAKE:
		return 3;
	case FUTEX_WAIT:
	case FUTEX_LOCK_PI:
		return 4;
	default:
		return NR_SYSCALL_ARGS;
	}
}

static bool creates_file(u64 flags)
{
	return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

/* Some calls leave their last arguments alone, and the registers then hold whatever they held. */
static u32 count_used_args(const struct syscall *syscall, const struct syscall_record *record)
{
	const __u64 *args = record->args;

	switch (record->nr) {
#ifdef SYS_open
	case SYS_open:
		return creates_file(args[1]) ? 3 : 2;
#endif
	case SYS_openat:
		return creates_file(args[2]) ? 4 : 3;
	case SYS_mmap:
		return args[3] & MAP_ANONYMOUS ? 4 : 6;
	case SYS_mremap:
		return args[3] & MREMAP_FIXED ? 5 : 4;
	case SYS_fcntl:
		return (int)args[1] == F_GETFD || (int)args[1] == F_GETFL ? 2 : 3;
	case SYS_futex:
		return count_futex_args(args[1]);
	default:
		return syscall->nr_args;
	}
}

/* What fcntl()'s last argument is depends on its command. */
static struct syscall_arg arg_at(const struct syscall *syscall, const struct syscall_record *record,
				 u32 index)
{
	struct syscall_arg arg = syscall->args[index];
	int command = record->args[1];

	if (record->nr != SYS_fcntl || index != 2)
		return arg;
	if (command == F_SETFL)
		arg.names = syscall__value_names("openat", "flags");
	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC || command == F_SETFD ||
	    command == F_SETOWN || command == F_SETPIPE_SZ)
		arg.kind = ARG_INT;
	return arg;
}

static bool has_name_for_zero(const struct value_name *names)
{
	while (names && names->name && names->value)
		names++;
	return names && names->name;
}

/* As in perf, a zero is left out. But descriptor 0 is a file, and RDONLY a choice. */
static void print_arg(const struct call *call, u32 index, const struct syscall_arg *arg,
		      const char **comma, struct buf *out)
{
	u64 value = call->record.args[index];
	bool is_narrow = arg->kind == ARG_INT || arg->kind == ARG_UINT || arg->kind == ARG_SIGNAL;

	if (is_narrow || arg->names)
		value = (u32)value;
	if (!value && arg->kind != ARG_FD && !has_name_for_zero(arg->names))
		return;

	buf__puts(out, *comma);
	buf__puts(out, arg->name);
	buf__puts(out, ": ");
	if (arg->names)
		print_names(arg->names, value, out);
	else
		call__print_value(call, index, arg->kind, value, out);
	*comma = ", ";
}

void syscall_printer__name(const struct syscall_printer *printer,
			   const struct syscall_record *record, struct buf *out)
{
	const char *name = syscall_printer__find(printer, record)->name;

	if (name)
		buf__puts(out, name);
	else
		buf__printf(out, "%ssyscall_%u", record->flags & SYSCALL_IS_COMPAT ? "compat_" : "",
			    record->nr);
}

void syscall_printer__call(struct syscall_printer *printer, const struct call *call,
			   struct buf *out)
{
	const struct syscall *syscall = syscall_printer__find(printer, &call->record);
	const char *comma = "";

	syscall_printer__name(printer, &call->record, out);
	buf__putc(out, '(');
	if (syscall->is_described && call->record.nr == SYS_bpf) {
		syscall_printer__bpf(printer, call, out);
	} else if (syscall->is_described) {
		u32 nr = min(count_used_args(syscall, &call->record), syscall->nr_args);

		for (u32 i = 0; i < nr; i++) {
			struct syscall_arg arg = arg_at(syscall, &call->record, i);

			print_arg(call, i, &arg, &comma, out);
		}
	} else if (!(call->record.flags & SYSCALL_IS_COMPAT)) {
		for (u32 i = 0; i < NR_SYSCALL_ARGS; i++)
			buf__printf(out, "%s%#llx", i ? ", " : "", call->record.args[i]);
	}
	buf__putc(out, ')');
}
