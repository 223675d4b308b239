// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that are opened, and with what result.
 *
 * perf bpf trace --no-syscalls -e opens.c -a
 */
#include <perf-bpf.h>

HASH_MAP(paths, u32, const char *, 10240);

/* BPF cannot read a page that the process has not touched. By the end of the call, it has. */
SYSCALL_ENTER(openat, int dir, const char *path)
{
	u32 tid = current_tid();

	if (is_target())
		bpf_map_update_elem(&paths, &tid, &path, BPF_ANY);
}

SYSCALL_EXIT(openat, long result)
{
	u32 tid = current_tid();
	const char **path = bpf_map_lookup_elem(&paths, &tid);

	if (!path)
		return;
	if (result < 0)
		printf("error %2ld  %s", -result, *path);
	else
		printf("fd %5ld  %s", result, *path);
	bpf_map_delete_elem(&paths, &tid);
}
