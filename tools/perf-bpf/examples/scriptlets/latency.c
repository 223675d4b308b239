// SPDX-License-Identifier: GPL-2.0-only
/*
 * A histogram of how long a system call takes: read, unless -D says otherwise.
 *
 * perf bpf trace --no-syscalls --maps -e latency.c -D CALL=fsync -p PID
 */
#include <perf-bpf.h>

#ifndef CALL
#define CALL read
#endif

HASH_MAP(started, u32, u64, 10240);

struct log2_histogram microseconds;

SYSCALL_ENTER(CALL)
{
	u64 now = bpf_ktime_get_ns();
	u32 tid = current_tid();

	if (is_target())
		bpf_map_update_elem(&started, &tid, &now, BPF_ANY);
}

SYSCALL_EXIT(CALL)
{
	u32 tid = current_tid();
	const u64 *start = bpf_map_lookup_elem(&started, &tid);

	if (!start)
		return;
	histogram_add(&microseconds, (bpf_ktime_get_ns() - *start) / 1000);
	bpf_map_delete_elem(&started, &tid);
}
