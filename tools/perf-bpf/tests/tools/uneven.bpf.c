// SPDX-License-Identifier: GPL-2.0-only
/* For uneven.c. A program of this type can be preempted. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const volatile __u64 period, slow_nsec;
__u64 nr_runs;

static long is_over(__u32 round __attribute__((unused)), const __u64 *start)
{
	return bpf_ktime_get_ns() - *start >= slow_nsec;
}

/* Returns how many microseconds a slow run took by its own clock, or 0 for a fast one. */
SEC("syscall")
int sometimes_slow(void *ctx __attribute__((unused)))
{
	__u64 start;

	if (++nr_runs % period)
		return 0;
	start = bpf_ktime_get_ns();
	bpf_loop(1 << 23, is_over, &start, 0);
	return (bpf_ktime_get_ns() - start) / 1000;
}

char LICENSE[] SEC("license") = "GPL";
