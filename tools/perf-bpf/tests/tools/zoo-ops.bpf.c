// SPDX-License-Identifier: GPL-2.0-only
/* The least that the kernel takes for a TCP congestion control. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct tcp_congestion_ops {
	__u32 (*ssthresh)(void *socket);
	void (*cong_avoid)(void *socket, __u32 ack, __u32 acked);
	__u32 (*undo_cwnd)(void *socket);
	char name[16];
};

SEC("struct_ops/zoo_ssthresh")
__u32 zoo_ssthresh(void *ctx __attribute__((unused)))
{
	return 2;
}

SEC("struct_ops/zoo_cong_avoid")
int zoo_cong_avoid(void *ctx __attribute__((unused)))
{
	return 0;
}

SEC("struct_ops/zoo_undo_cwnd")
__u32 zoo_undo_cwnd(void *ctx __attribute__((unused)))
{
	return 2;
}

SEC(".struct_ops")
struct tcp_congestion_ops zoo_ops = {
	.ssthresh = (void *)zoo_ssthresh,
	.cong_avoid = (void *)zoo_cong_avoid,
	.undo_cwnd = (void *)zoo_undo_cwnd,
	.name = "zoo",
};

char LICENSE[] SEC("license") = "GPL";
