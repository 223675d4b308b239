// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/test-run.h"

#include <arpa/inet.h>
#include <bpf/bpf.h>

#include "capture/bpf/copier.h"
#include "capture/system/clock.h"

/* Later than the oldest <linux/bpf.h> that we build with. */
#define PROG_TYPE_NETFILTER 32

#define MAX_TRACEPOINT_ARGS 12
#define MAX_CONTEXT (4 * KiB)

bool prog_type__takes_packet(u32 type)
{
	switch (type) {
	case BPF_PROG_TYPE_XDP:
	case BPF_PROG_TYPE_SCHED_CLS:
	case BPF_PROG_TYPE_SCHED_ACT:
	case BPF_PROG_TYPE_SOCKET_FILTER:
	case BPF_PROG_TYPE_CGROUP_SKB:
	case BPF_PROG_TYPE_FLOW_DISSECTOR:
	case BPF_PROG_TYPE_LWT_IN:
	case BPF_PROG_TYPE_LWT_OUT:
	case BPF_PROG_TYPE_LWT_XMIT:
	case PROG_TYPE_NETFILTER:
		return true;
	default:
		return false;
	}
}

bool prog_type__can_test_run(u32 type)
{
	return prog_type__takes_packet(type) || type == BPF_PROG_TYPE_RAW_TRACEPOINT ||
	       type == BPF_PROG_TYPE_SK_LOOKUP || type == BPF_PROG_TYPE_SYSCALL;
}

int test_run__load_empty(const struct bpf_program *like)
{
	const struct bpf_insn insns[] = { { BPF_ALU64 | BPF_MOV }, { BPF_JMP | BPF_EXIT } };
	bool is_sleepable = bpf_program__type(like) == BPF_PROG_TYPE_SYSCALL;
	LIBBPF_OPTS(bpf_prog_load_opts, opts,
		    .prog_flags = bpf_program__flags(like) | (is_sleepable ? BPF_F_SLEEPABLE : 0),
		    .expected_attach_type = bpf_program__expected_attach_type(like));

	return bpf_prog_load(bpf_program__type(like), OUR_PROG_PREFIX "empty", "GPL", insns,
			     ARRAY_SIZE(insns), &opts);
}

/* The same connection as that of the built-in packet. */
static u32 default_context(u32 type, void *context)
{
	struct bpf_sk_lookup lookup = { .family = AF_INET,
					.protocol = IPPROTO_TCP,
					.remote_ip4 = htonl(0x0a000001),
					.remote_port = htons(40000),
					.local_ip4 = htonl(0x0a000002),
					.local_port = 80 };
	u32 size = type == BPF_PROG_TYPE_SYSCALL ? MAX_CONTEXT : MAX_TRACEPOINT_ARGS * sizeof(u64);

	if (prog_type__takes_packet(type))
		return 0;
	if (type != BPF_PROG_TYPE_SK_LOOKUP) {
		memset(context, 0, size);
		return size;
	}
	memcpy(context, &lookup, sizeof(lookup));
	return sizeof(lookup);
}

/* With a repeat count the kernel would not restore the packet, and XDP would take 20 ms to start. */
int test_run__once(struct test_run *run)
{
	bool is_timed_by_kernel = run->type != BPF_PROG_TYPE_RAW_TRACEPOINT &&
				  run->type != BPF_PROG_TYPE_SYSCALL;
	LIBBPF_OPTS(bpf_test_run_opts, opts);
	u64 context[MAX_CONTEXT / sizeof(u64)], start;
	int err;

	/* A program may write to its context, so that is made afresh too. */
	if (run->context->len > sizeof(context))
		return -E2BIG;
	if (run->context->len)
		memcpy(context, run->context->data, run->context->len);
	opts.ctx_size_in = run->context->len ?: default_context(run->type, context);
	opts.ctx_in = opts.ctx_size_in ? context : NULL;
	if (prog_type__takes_packet(run->type)) {
		opts.data_in = run->packet->data;
		opts.data_size_in = run->packet->size;
	}
	if (opts.data_in && run->type != PROG_TYPE_NETFILTER) {
		opts.data_out = run->out;
		opts.data_size_out = sizeof(run->out);
	}

	start = now_nsec();
	err = bpf_prog_test_run_opts(run->fd, &opts);
	run->nsec = is_timed_by_kernel ? opts.duration : min(now_nsec() - start, U32_MAX);
	run->result = opts.retval;
	run->out_size = opts.data_out ? opts.data_size_out : 0;
	return err;
}
