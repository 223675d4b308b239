// SPDX-License-Identifier: GPL-2.0-only
/* The structs that system calls point to. */
#include <arpa/inet.h>
#include <sys/un.h>

#include "output/common/btf-value.h"
#include "output/common/quote.h"
#include "output/trace/syscall-text.h"

#define ATTR_ARG 1

bool print_timespec(const char *data, size_t size, struct buf *out)
{
	if (size < 2 * sizeof(u64))
		return false;
	buf__printf(out, "{ .tv_sec: %lld, .tv_nsec: %lld }", (s64)load_u64(data, false),
		    (s64)load_u64(data + sizeof(u64), false));
	return true;
}

static void print_internet(int family, u16 port, const void *address, struct buf *out)
{
	char text[INET6_ADDRSTRLEN];

	buf__printf(out, "{ .family: %s, port: %u, addr: %s }",
		    family == AF_INET ? "INET" : "INET6", ntohs(port),
		    inet_ntop(family, address, text, sizeof(text)));
}

bool print_sockaddr(const char *data, size_t size, struct buf *out)
{
	union {
		struct sockaddr any;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
	} address = {};
	bool is_abstract;

	if (size < sizeof(address.any.sa_family))
		return false;
	memcpy(&address, data, min(size, sizeof(address)));

	switch (address.any.sa_family) {
	case AF_INET:
		print_internet(AF_INET, address.in.sin_port, &address.in.sin_addr, out);
		break;
	case AF_INET6:
		print_internet(AF_INET6, address.in6.sin6_port, &address.in6.sin6_addr, out);
		break;
	case AF_UNIX:
		is_abstract = !address.un.sun_path[0];
		buf__printf(out, "{ .family: UNIX, path: %s", is_abstract ? "@" : "");
		buf__quoted(out, address.un.sun_path + is_abstract,
			    sizeof(address.un.sun_path) - is_abstract);
		buf__puts(out, " }");
		break;
	default:
		buf__printf(out, "{ .family: %u }", address.any.sa_family);
	}
	return true;
}

/* The running kernel knows more commands and types than any header that we were built with. */
static const struct btf_type *find_enum(struct syscall_printer *printer, const char *name)
{
	struct kernel_enum found = { name };
	int id = -ENOENT;

	array__for_each(known, &printer->enums) {
		if (streq(known->name, name))
			return known->type;
	}

	printer->kernel_btf = printer->kernel_btf ?: btf__load_vmlinux_btf();
	if (printer->kernel_btf)
		id = btf__find_by_name_kind(printer->kernel_btf, name, BTF_KIND_ENUM);
	if (id > 0)
		found.type = btf__type_by_id(printer->kernel_btf, id);
	return array__push(&printer->enums, found) ? NULL : found.type;
}

static void print_constant(struct syscall_printer *printer, const char *enum_name, u32 value,
			   struct buf *out)
{
	static const char *const prefixes[] = { "BPF_MAP_TYPE_", "BPF_PROG_TYPE_", "BPF_" };
	const struct btf_type *type = find_enum(printer, enum_name);
	const char *name = type ? btf_enum__name(printer->kernel_btf, type, value) : NULL;

	/* The last of each enum is its count. */
	if (!name || starts_with(name, "__")) {
		buf__decimal(out, value, 0, ' ');
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		name += starts_with(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
	buf__puts(out, name);
}

static void print_fields(struct syscall_printer *printer, const struct call *call,
			 const struct bpf_field *field, const char *attr, struct buf *out)
{
	for (u32 arg = FIRST_BPF_EXTRA; field->name; arg += bpf_field__has_piece(field++)) {
		const char *at = attr + field->offset;
		u64 value = field->size == sizeof(u32) ? load_u32(at, false) : load_u64(at, false);

		/* Most programs expect no attach type, but a link always has one. */
		if (!value && field->kind != ARG_FD && !streq(field->name, "attach_type") &&
		    !streq(field->name, "type"))
			continue;

		buf__printf(out, ", %s: ", field->name);
		if (field->kind == ARG_BPF_NAME)
			buf__quoted(out, at, field->size);
		else if (field->kind == ARG_BPF_ENUM)
			print_constant(printer, field->enum_name, value, out);
		else
			call__print_value(call, arg, field->kind, value, out);
	}
}

void syscall_printer__bpf(struct syscall_printer *printer, const struct call *call, struct buf *out)
{
	const __u64 *args = call->record.args;
	u32 command = args[0] & ~COMMON_ATTRS_FLAG;
	const struct bpf_field *fields = bpf_command__fields(command);
	struct cursor in = call__pieces(call);
	char attr[MAX_BPF_ATTR] = {};
	struct syscall_piece piece;
	const char *data;

	buf__puts(out, "cmd: ");
	print_constant(printer, "bpf_cmd", command, out);
	if (args[0] & COMMON_ATTRS_FLAG)
		buf__puts(out, "|COMMON_ATTRS");

	if (fields && next_piece(&in, ATTR_ARG, &piece, &data))
		print_fields(printer, call, fields,
			     memcpy(attr, data, min(piece.size, sizeof(attr))), out);
	else
		buf__printf(out, ", uattr: %#llx, size: %u", args[1], (u32)args[2]);
}
