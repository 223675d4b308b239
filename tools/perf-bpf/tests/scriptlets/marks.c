// SPDX-License-Identifier: GPL-2.0-only
/* A line for each mark that tests/tools/calls.c makes. It is also built as an object. */
#include <linux/bpf.h>

#include <perf-bpf.h>

SYSCALL_ENTER(getpgid, int pid)
{
	if (pid < 0)
		printf("mark %d", -pid);
}
