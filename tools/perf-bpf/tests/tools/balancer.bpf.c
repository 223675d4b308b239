// SPDX-License-Identifier: GPL-2.0-only
/* For bench and verify: programs whose return values show what they were given. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#ifndef ROUNDS
#define ROUNDS 200
#endif
#ifndef SEED
#define SEED 0
#endif

const volatile __u32 snap_length = 1;
__u32 extra_length;
__u64 state;

struct service {
	__be32 address;
	__u16 port;
	__u16 protocol;
};

enum action {
	REFUSE = XDP_DROP,
	FORWARD = XDP_TX
};

struct backend {
	__be32 address;
	enum action action;
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 2);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__type(key, struct service);
	__type(value, struct backend);
} services SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__type(key, __u32);
	__type(value, __u32);
} lengths SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__type(key, __u32);
	__type(value, __u32);
} steps SEC(".maps");

/* Each round needs the one before, so the time is in proportion to the rounds. */
static __always_inline void scramble(void)
{
	__u64 hash = state;

#ifdef UNROLLED
#pragma unroll
#else
#pragma nounroll
#endif
	for (__u32 i = 0; i < ROUNDS; i++)
		hash = (hash ^ hash >> 29) * 0x2545f491;
	*(volatile __u64 *)&state = hash;
}

struct headers {
	struct ethhdr eth;
	struct iphdr ip;
	struct udphdr ports;
} __attribute__((packed));

/* It changes the address, so a packet that came a second time would pass. */
SEC("xdp")
int balance(struct xdp_md *ctx)
{
	struct headers *packet = (void *)(long)ctx->data;
	struct service service;
	struct backend *backend;

	if ((long)(packet + 1) > ctx->data_end || packet->eth.h_proto != bpf_htons(ETH_P_IP))
		return XDP_ABORTED;
	service = (struct service){ packet->ip.daddr, bpf_ntohs(packet->ports.dest),
				    packet->ip.protocol };
	backend = bpf_map_lookup_elem(&services, &service);
#ifndef UNCHECKED
	if (!backend)
		return XDP_PASS;
#endif
	packet->ip.daddr = backend->address + SEED;
	scramble();
	return (int)backend->action;
}

SEC("tc")
int dispatch(struct __sk_buff *skb)
{
	bpf_tail_call(skb, &steps, 1);
	return SEED;
}

SEC("tc")
int drop_it(struct __sk_buff *skb __attribute__((unused)))
{
	return 2;
}

SEC("socket")
int snap(struct __sk_buff *skb __attribute__((unused)))
{
	__u32 *length = bpf_map_lookup_elem(&lengths, &(__u32){ 0 });

	return (int)(snap_length + extra_length + (length ? *length : 0));
}

SEC("raw_tp")
int first_argument(struct bpf_raw_tracepoint_args *ctx)
{
	return (int)ctx->args[0];
}

#define CONSTANT(section, name, value)              \
	SEC(section)                                \
	int name(void *ctx __attribute__((unused))) \
	{                                           \
		return value;                       \
	}

CONSTANT("cgroup_skb/ingress", in_cgroup, 1)
CONSTANT("flow_dissector", dissect, BPF_DROP)
CONSTANT("lwt_in", in_tunnel, BPF_OK)
CONSTANT("sk_lookup", find_socket, SK_PASS)
CONSTANT("syscall", from_user, 7)
CONSTANT("kprobe", probe, 0)

char LICENSE[] SEC("license") = "GPL";
