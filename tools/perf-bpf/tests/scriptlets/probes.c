// SPDX-License-Identifier: GPL-2.0-only
/* Hooks that not every kernel allows, and each kind of output. It is built as an object. */
#include <linux/bpf.h>

#include <perf-bpf.h>

struct seen {
	int times;
};

struct log2_histogram sizes;

SEC("kprobe/find_task_by_vpid")
int by_kprobe(void *ctx)
{
	puts("kprobe");
	return 0;
}

SEC("fentry/find_task_by_vpid")
int BPF_PROG(by_fentry, int pid)
{
	if (pid >= 0)
		return 0;
	emit(&(struct seen){ -pid });
	histogram_add(&sizes, -pid);
	return 0;
}
