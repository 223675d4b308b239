// SPDX-License-Identifier: GPL-2.0-only
/* Which members of union bpf_attr each command uses, less those that only a loader could read. */
#include <linux/bpf.h>

#include "format/syscalls.h"

#define PLACE(member) \
	.offset = offsetof(union bpf_attr, member), .size = sizeof(((union bpf_attr *)0)->member)

/* clang-format off */
#define FIELD(member, kind) { #member, ARG_##kind, PLACE(member) }
#define FIELD_OF(part, member, kind) { #member, ARG_##kind, PLACE(part.member) }
#define ENUM(member, type) { #member, ARG_BPF_ENUM, PLACE(member), type }
#define ATTACH_TYPE(member) { "attach_type", ARG_BPF_ENUM, PLACE(member), "bpf_attach_type" }
#define FIELDS(...) ((const struct bpf_field[]){ __VA_ARGS__, {} })

#define ELEMENT \
	FIELDS(FIELD(map_fd, FD), FIELD(key, HEX), FIELD(value, HEX), FIELD(flags, HEX))
#define BATCH \
	FIELDS(FIELD_OF(batch, map_fd, FD), FIELD_OF(batch, count, UINT), \
	       FIELD_OF(batch, keys, HEX), FIELD_OF(batch, values, HEX))
#define ATTACHMENT \
	FIELDS(FIELD(target_fd, FD), FIELD(attach_bpf_fd, FD), ATTACH_TYPE(attach_type), \
	       FIELD(attach_flags, HEX))
#define NEXT_ID FIELDS(FIELD(start_id, UINT))

static const struct bpf_field *const commands[NR_BPF_COMMANDS] = {
	[BPF_MAP_CREATE] = FIELDS(
		ENUM(map_type, "bpf_map_type"), FIELD(map_name, BPF_NAME), FIELD(key_size, UINT),
		FIELD(value_size, UINT), FIELD(max_entries, UINT), FIELD(map_flags, HEX)),
	[BPF_MAP_LOOKUP_ELEM] = ELEMENT,
	[BPF_MAP_UPDATE_ELEM] = ELEMENT,
	[BPF_MAP_DELETE_ELEM] = ELEMENT,
	[BPF_MAP_LOOKUP_AND_DELETE_ELEM] = ELEMENT,
	[BPF_MAP_GET_NEXT_KEY] = FIELDS(FIELD(map_fd, FD), FIELD(key, HEX), FIELD(next_key, HEX)),
	[BPF_MAP_FREEZE] = FIELDS(FIELD(map_fd, FD)),
	[BPF_MAP_LOOKUP_BATCH] = BATCH,
	[BPF_MAP_LOOKUP_AND_DELETE_BATCH] = BATCH,
	[BPF_MAP_UPDATE_BATCH] = BATCH,
	[BPF_MAP_DELETE_BATCH] = BATCH,

	[BPF_PROG_LOAD] = FIELDS(
		ENUM(prog_type, "bpf_prog_type"), FIELD(prog_name, BPF_NAME), FIELD(insn_cnt, UINT),
		FIELD(license, STRING), ENUM(expected_attach_type, "bpf_attach_type"),
		FIELD(attach_btf_id, UINT), FIELD(prog_flags, HEX), FIELD(log_level, UINT)),
	[BPF_PROG_TEST_RUN] = FIELDS(
		FIELD_OF(test, prog_fd, FD), FIELD_OF(test, data_size_in, UINT),
		FIELD_OF(test, ctx_size_in, UINT), FIELD_OF(test, repeat, UINT)),
	[BPF_PROG_BIND_MAP] = FIELDS(
		FIELD_OF(prog_bind_map, prog_fd, FD), FIELD_OF(prog_bind_map, map_fd, FD)),
	[BPF_BTF_LOAD] = FIELDS(FIELD(btf_size, UINT), FIELD(btf_log_level, UINT)),

	[BPF_PROG_ATTACH] = ATTACHMENT,
	[BPF_PROG_DETACH] = ATTACHMENT,
	[BPF_PROG_QUERY] = FIELDS(FIELD_OF(query, target_fd, FD), ATTACH_TYPE(query.attach_type)),
	[BPF_RAW_TRACEPOINT_OPEN] = FIELDS(
		FIELD_OF(raw_tracepoint, name, STRING), FIELD_OF(raw_tracepoint, prog_fd, FD)),
	[BPF_LINK_CREATE] = FIELDS(
		FIELD_OF(link_create, prog_fd, FD), ATTACH_TYPE(link_create.attach_type),
		/*
		 * This may be an interface's index instead of a descriptor, so it is shown as a
		 * plain number.
		 */
		{ "target", ARG_UINT, PLACE(link_create.target_fd) },
		FIELD_OF(link_create, flags, HEX)),
	[BPF_LINK_UPDATE] = FIELDS(
		FIELD_OF(link_update, link_fd, FD), FIELD_OF(link_update, new_prog_fd, FD),
		FIELD_OF(link_update, flags, HEX)),
	[BPF_LINK_DETACH] = FIELDS(FIELD_OF(link_detach, link_fd, FD)),
	[BPF_ITER_CREATE] = FIELDS(FIELD_OF(iter_create, link_fd, FD)),

	[BPF_OBJ_PIN] = FIELDS(FIELD(pathname, STRING), FIELD(bpf_fd, FD)),
	[BPF_OBJ_GET] = FIELDS(FIELD(pathname, STRING), FIELD(file_flags, HEX)),
	[BPF_OBJ_GET_INFO_BY_FD] = FIELDS(FIELD_OF(info, bpf_fd, FD), FIELD_OF(info, info_len, UINT)),
	[BPF_TASK_FD_QUERY] = FIELDS(
		FIELD_OF(task_fd_query, pid, UINT), FIELD_OF(task_fd_query, fd, UINT)),
	[BPF_ENABLE_STATS] = FIELDS({ "type", ARG_BPF_ENUM, PLACE(enable_stats.type), "bpf_stats_type" }),

	[BPF_PROG_GET_NEXT_ID] = NEXT_ID,
	[BPF_MAP_GET_NEXT_ID] = NEXT_ID,
	[BPF_BTF_GET_NEXT_ID] = NEXT_ID,
	[BPF_LINK_GET_NEXT_ID] = NEXT_ID,
	[BPF_PROG_GET_FD_BY_ID] = FIELDS(FIELD(prog_id, UINT)),
	[BPF_MAP_GET_FD_BY_ID] = FIELDS(FIELD(map_id, UINT), FIELD(open_flags, HEX)),
	[BPF_BTF_GET_FD_BY_ID] = FIELDS(FIELD(btf_id, UINT)),
	[BPF_LINK_GET_FD_BY_ID] = FIELDS(FIELD(link_id, UINT)),
};
/* clang-format on */

const struct bpf_field *bpf_command__fields(u32 command)
{
	return command < NR_BPF_COMMANDS ? commands[command] : NULL;
}
