// SPDX-License-Identifier: GPL-2.0-only
/*
 * late-links netfilter|uprobes|uprobe-session|kprobes|kprobe-session: makes a link of a kind that
 * libbpf 1.1 may not know, prints its program's id and waits. It exits with 77 if the kernel cannot.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <linux/netfilter.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/types.h"

#define SKIPPED 77
#define PROG_TYPE_NETFILTER 32
#define ATTACH_NETFILTER 45
#define ATTACH_UPROBE_MULTI 48
#define ATTACH_KPROBE_SESSION 56
#define ATTACH_UPROBE_SESSION 57

/* BPF_LINK_CREATE's part of union bpf_attr. */
struct link_request {
	u32 prog_fd, target_fd, attach_type, flags;
	union {
		struct {
			u64 path, offsets, counter_offsets, cookies;
			u32 count, flags, pid;
		} uprobes;
		struct {
			u32 flags, count;
			u64 names;
		} kprobes;
		struct {
			u32 family, hook;
			s32 priority;
		} netfilter;
	};
};

static int load(int type, int attach_type)
{
	static const struct bpf_insn accept[] = { { BPF_ALU64 | BPF_MOV | BPF_K, .imm = NF_ACCEPT },
						  { BPF_JMP | BPF_EXIT } };

	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = attach_type);

	return bpf_prog_load(type, "late", "GPL", accept, ARRAY_SIZE(accept), &opts);
}

int main(int argc, char **argv)
{
	/* In the ELF header, so that nothing ever hits them. */
	static const u64 offsets[] = { 0, 8 };
	static const char *const functions[] = { "do_unlinkat" };
	struct bpf_prog_info info = {};
	struct link_request request;
	bool is_session;

	if (argc != 2)
		errx(EXIT_FAILURE,
		     "usage: late-links netfilter|uprobes|uprobe-session|kprobes|kprobe-session");
	is_session = strstr(argv[1], "-session");
	memset(&request, 0, sizeof(request));
	if (streq(argv[1], "netfilter")) {
		request.attach_type = ATTACH_NETFILTER;
		request.prog_fd = load(PROG_TYPE_NETFILTER, ATTACH_NETFILTER);
		request.netfilter.family = NFPROTO_IPV6;
		request.netfilter.hook = NF_INET_FORWARD;
	} else if (starts_with(argv[1], "kprobe")) {
		request.attach_type = is_session ? ATTACH_KPROBE_SESSION : BPF_TRACE_KPROBE_MULTI;
		request.prog_fd = load(BPF_PROG_TYPE_KPROBE, request.attach_type);
		request.kprobes.names = (uintptr_t)functions;
		request.kprobes.count = ARRAY_SIZE(functions);
	} else {
		request.attach_type = is_session ? ATTACH_UPROBE_SESSION : ATTACH_UPROBE_MULTI;
		request.prog_fd = load(BPF_PROG_TYPE_KPROBE, request.attach_type);
		request.uprobes.path = (uintptr_t) "/proc/self/exe";
		request.uprobes.offsets = (uintptr_t)offsets;
		request.uprobes.count = ARRAY_SIZE(offsets);
		request.uprobes.flags = is_session ? 0 : 1; /* 1 is on return */
		request.uprobes.pid = getpid();
	}

	if (bpf_obj_get_info_by_fd(request.prog_fd, &info, &(u32){ sizeof(info) }) ||
	    syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request)) < 0)
		err(SKIPPED, "cannot link to %s", argv[1]);
	if (printf("%u\n", info.id) < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot write");
	pause();
	return EXIT_SUCCESS;
}
