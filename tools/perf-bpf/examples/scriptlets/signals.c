// SPDX-License-Identifier: GPL-2.0-only
/*
 * A struct for each signal that kill(2) sends. perf-bpf finds the names of its fields in BTF.
 *
 * perf bpf trace --no-syscalls -e signals.c -a
 */
#include <perf-bpf.h>

struct sent_signal {
	char sender[16];
	u32 uid;
	int to;
	int signal;
};

SYSCALL_ENTER(kill, int pid, int signal)
{
	struct sent_signal event = { .uid = bpf_get_current_uid_gid(),
				     .to = pid,
				     .signal = signal };

	bpf_get_current_comm(event.sender, sizeof(event.sender));
	emit(&event);
}
