// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each program that starts, with its arguments. This one is written as libbpf's are.
 *
 * perf bpf trace --no-syscalls -e execs.c make
 */
#include <perf-bpf.h>

#define MAX_TEXT 256

SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, struct task_struct *task, pid_t old_pid, struct linux_binprm *binary)
{
	u64 start = task->mm->arg_start, size = task->mm->arg_end - start;
	char text[MAX_TEXT] = {};

	if (size > MAX_TEXT)
		size = MAX_TEXT;
	bpf_probe_read_user(text, size, (void *)start);

	/* Each argument ends with a NUL, and only the last one's may stay. */
	for (u64 i = 0; i + 1 < size; i++)
		text[i] = text[i] ?: ' ';
	text[MAX_TEXT - 1] = '\0';

	printf("%s: %s", binary->filename, text);
	return 0;
}
