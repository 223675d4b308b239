// SPDX-License-Identifier: GPL-2.0-only
/* A program to profile: hash_heavy() does three times the work of hash_light(). */
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <bpf/bpf_helpers.h>

#define ROUNDS 100
#define NR_FLOWS 1024
#define MULTIPLIER 0x2545f491

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, NR_FLOWS);
	__type(key, __u32);
	__type(value, __u64);
} flows SEC(".maps");

static __noinline __u64 hash_light(__u64 hash)
{
#pragma nounroll
	for (int i = 0; i < ROUNDS; i++)
		hash = (hash ^ hash >> 29) * MULTIPLIER;
	return hash;
}

static __noinline __u64 hash_heavy(__u64 hash)
{
#pragma nounroll
	for (int i = 0; i < 3 * ROUNDS; i++)
		hash = (hash ^ hash >> 29) * MULTIPLIER;
	return hash;
}

SEC("tc")
int classify(struct __sk_buff *skb)
{
	__u64 hash = bpf_get_prandom_u32() + skb->len;
	__u32 flow;

	hash = hash_light(hash);
	hash = hash_heavy(hash);
	flow = hash % NR_FLOWS;
	bpf_map_update_elem(&flows, &flow, &hash, BPF_ANY);
	return TC_ACT_OK;
}

char LICENSE[] SEC("license") = "GPL";
