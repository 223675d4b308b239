// SPDX-License-Identifier: GPL-2.0-only
/* For hooked.c: one program for each kind of hook. All do the same work, and let everything pass. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

const volatile __u32 rounds, callee_rounds;
__u64 count;

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} chain SEC(".maps");

/* Each round needs the one before, so the time is the same wherever this runs. */
static __always_inline void work(__u32 nr)
{
	__u64 hash = count;

#pragma nounroll
	for (__u32 i = 0; i < nr; i++)
		hash = (hash ^ hash >> 29) * 0x2545f491;
	count = hash + 1;
}

#define COUNTER(section, name, result)                   \
	SEC(section)                                     \
	int on_##name(void *ctx __attribute__((unused))) \
	{                                                \
		work(rounds);                            \
		return result;                           \
	}

COUNTER("uprobe", uprobe, 0)
COUNTER("uprobe", uprobe_2, 0)
COUNTER("uprobe", uprobe_push, 0)
COUNTER("uprobe", uprobe_idle, 0)
COUNTER("uretprobe", uretprobe, 0)
COUNTER("tp/syscalls/sys_enter_getppid", sys_enter, 0)
COUNTER("tp/syscalls/sys_exit_getppid", sys_exit, 0)
COUNTER("raw_tp/sys_enter", raw_sys_enter, 0)
COUNTER("tp_btf/sys_exit", btf_sys_exit, 0)
COUNTER("tp/kmem/kmem_cache_free", tracepoint, 0)
COUNTER("raw_tp/kmem_cache_free", raw_tp, 0)
COUNTER("raw_tp/kmem_cache_free", raw_tp_2, 0)
COUNTER("kprobe/__task_pid_nr_ns", kprobe, 0)
COUNTER("kretprobe/__task_pid_nr_ns", kretprobe, 0)
COUNTER("kprobe.multi/__task_pid_nr_ns", kprobe_multi, 0)
COUNTER("fentry/__task_pid_nr_ns", fentry, 0)
COUNTER("fexit/__task_pid_nr_ns", fexit, 0)
COUNTER("lsm/task_getpgid", lsm, 0)
COUNTER("perf_event", perf_event, 0)
COUNTER("cgroup_skb/egress", cgroup_skb, 1)
COUNTER("cgroup/getsockopt", cgroup_sockopt, 1)
COUNTER("tc", tc, 0)
COUNTER("xdp", xdp, XDP_PASS)

SEC("raw_tp/kmem_cache_free")
int on_caller(void *ctx)
{
	work(rounds);
	bpf_tail_call(ctx, &chain, 0);
	return 0;
}

SEC("raw_tp/kmem_cache_free")
int on_callee(void *ctx __attribute__((unused)))
{
	work(callee_rounds);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
