// SPDX-License-Identifier: GPL-2.0-only
/* Programs that take their time, on a kernel function that getpid() calls. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

static __always_inline int dawdle(__u64 hash)
{
#pragma nounroll
	for (int i = 0; i < 2000; i++)
		hash = (hash ^ hash >> 29) * 0x2545f491;
	asm volatile("" : : "r"(hash));
	return 0;
}

SEC("fentry/__task_pid_nr_ns")
int on_fentry(void *ctx __attribute__((unused)))
{
	return dawdle(bpf_get_prandom_u32());
}

SEC("kprobe/__task_pid_nr_ns")
int on_kprobe(void *ctx __attribute__((unused)))
{
	return dawdle(bpf_get_prandom_u32());
}

char LICENSE[] SEC("license") = "GPL";
