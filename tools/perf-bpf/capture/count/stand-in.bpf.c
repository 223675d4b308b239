// SPDX-License-Identifier: GPL-2.0-only
/* A program of our own, on which to try the timer before it goes on the user's. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "capture/count/run-timer-abi.h"

int perf_bpf_trial(struct __sk_buff *skb);

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__array(values, int(struct __sk_buff *));
} perf_bpf_itself SEC(".maps") = { .values = { perf_bpf_trial } };

SEC("tc")
int perf_bpf_trial(struct __sk_buff *skb)
{
	if (skb->len != STAND_IN_CALLS_ITSELF)
		return 0;
	if (++skb->cb[0] < TOO_MANY_CALLS)
		bpf_tail_call(skb, &perf_bpf_itself, 0);
	return skb->cb[0];
}

char LICENSE[] SEC("license") = "GPL";
