// SPDX-License-Identifier: GPL-2.0-only
/* So slow that the cost of measuring it is lost in it. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define ROUNDS 20000

static long stir(__u32 round, __u64 *hash)
{
	*hash = (*hash ^ round) * bpf_get_prandom_u32();
	return 0;
}

SEC("tc")
int slow_with_a_long_name(struct __sk_buff *skb)
{
	__u64 hash = skb->len;

	bpf_loop(ROUNDS, stir, &hash, 0);
	return hash & 1;
}

SEC("tc")
int never_run(struct __sk_buff *skb)
{
	return skb->len & 1;
}

char LICENSE[] SEC("license") = "GPL";
