// SPDX-License-Identifier: GPL-2.0-only
/* perf bpf trace -e hello.c sleep 0 */
#include <perf-bpf.h>

SYSCALL_ENTER(openat)
{
	puts("Hello, world");
}
