// SPDX-License-Identifier: GPL-2.0-only
/* A program for each kind of hook, and some whose cost is known. zoo.c loads those it is asked for. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define IDLE(section, name, result)                              \
	SEC(section) int name(void *ctx __attribute__((unused))) \
	{                                                        \
		return result;                                   \
	}

/* clang-format off */
IDLE("tp/syscalls/sys_enter_getppid", on_tracepoint, 0)
IDLE("raw_tp/task_rename", on_raw_tp, 0)
IDLE("tp_btf/task_newtask", a_name_longer_than_fifteen, 0)
IDLE("tp_btf/sched_switch", on_sched_switch, 0)
IDLE("tp_btf/sched_waking", on_sched_waking, 0)
IDLE("tp_btf/sched_stat_runtime", on_sched_runtime, 0)
IDLE("uprobe", on_uprobe, 0)
IDLE("perf_event", on_perf_event, 0)
IDLE("kprobe/do_unlinkat", on_kprobe, 0)
IDLE("kretprobe/do_unlinkat", on_kretprobe, 0)
IDLE("fentry/do_unlinkat", on_fentry, 0)
IDLE("fexit/do_unlinkat", on_fexit, 0)
IDLE("lsm/file_open", on_lsm, 0)
IDLE("lsm_cgroup/socket_bind", on_lsm_cgroup, 1)
IDLE("iter/task", on_iterator, 0)
IDLE("cgroup_skb/egress", on_cgroup, 1)
IDLE("cgroup/connect4", on_connect, 1)
IDLE("xdp", on_xdp, XDP_PASS)
IDLE("xdp/devmap", on_devmap, XDP_PASS)
IDLE("tc", on_tc, 0)
IDLE("tc", on_tcx, 0)
IDLE("sk_lookup", on_sk_lookup, SK_PASS)
IDLE("sk_msg", on_sk_msg, SK_PASS)
/* clang-format on */

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, __u32);
} jumps SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, struct bpf_devmap_val);
} ports SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_SOCKMAP);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, __u32);
} sockets SEC(".maps");

/* A look-up hashes the key, so its size sets the cost. */
struct wide_key {
	__u64 words[60];
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16);
	__type(key, struct wide_key);
	__type(value, __u64);
} wide SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16);
	__type(key, __u64);
	__type(value, __u64);
} narrow SEC(".maps");

static __noinline __u64 spin(__u64 hash)
{
#pragma nounroll
	for (int i = 0; i < 2000; i++)
		hash = (hash ^ hash >> 29) * 0x2545f491;
	return hash;
}

SEC("tc")
int two_maps(struct __sk_buff *skb)
{
	struct wide_key key = { { skb->len } };
	int found = 0;

#pragma nounroll
	for (int i = 0; i < 20; i++) {
		found += !!bpf_map_lookup_elem(&narrow, &key);
		found += !!bpf_map_lookup_elem(&wide, &key);
	}
	return found;
}

SEC("tc")
int add_and_remove(struct __sk_buff *skb)
{
	struct wide_key key = { { skb->len } };

	bpf_map_update_elem(&wide, &key, &key, BPF_ANY);
	return bpf_map_delete_elem(&wide, &key);
}

SEC("tc")
int steady(struct __sk_buff *skb)
{
	return !spin(skb->len);
}

SEC("tc")
int tail_caller(struct __sk_buff *skb)
{
	bpf_tail_call(skb, &jumps, 2);
	return 0;
}

SEC("tc")
int tail_callee(struct __sk_buff *skb)
{
	return !spin(skb->len + 1);
}

SEC("fentry/__task_pid_nr_ns")
int behind_trampoline(void *ctx __attribute__((unused)))
{
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
