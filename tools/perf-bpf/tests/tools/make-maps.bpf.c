// SPDX-License-Identifier: GPL-2.0-only
/* What make-maps does to a map. It puts the map under test in the place of @target. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} target SEC(".maps");

const volatile __u32 nr_filled;
__u32 nr_runs;

static __always_inline int update(__u32 key)
{
	return bpf_map_update_elem(&target, &key, &(__u64){ 1 }, BPF_ANY) != 0;
}

SEC("tc")
int inserts(void *ctx __attribute__((unused)))
{
	return update(nr_filled + nr_runs++);
}

SEC("tc")
int rewrites(void *ctx __attribute__((unused)))
{
	return update(nr_runs++ % nr_filled);
}

SEC("tc")
int replaces(void *ctx __attribute__((unused)))
{
	__u32 oldest = nr_runs++;

	bpf_map_delete_elem(&target, &oldest);
	return update(nr_filled + oldest);
}

SEC("tc")
int contends(void *ctx __attribute__((unused)))
{
	return update(0);
}

SEC("tc")
int looks_up(void *ctx __attribute__((unused)))
{
	return !bpf_map_lookup_elem(&target, &(__u32){ nr_runs++ % nr_filled });
}

struct guarded {
	struct bpf_spin_lock lock;
	__u64 value;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct guarded);
} guarded SEC(".maps");

/* It has a map of its own, since a value with a lock needs BTF. */
SEC("tc")
int locks(void *ctx __attribute__((unused)))
{
	struct guarded *entry = bpf_map_lookup_elem(&guarded, &(__u32){ 0 });

	if (!entry)
		return 1;
	bpf_spin_lock(&entry->lock);
#pragma nounroll
	for (int i = 0; i < 200; i++)
		*(volatile __u64 *)&entry->value *= 3;
	bpf_spin_unlock(&entry->lock);
	return 0;
}

/* With its header, each record takes 64 bytes. */
SEC("tc")
int emits(void *ctx __attribute__((unused)))
{
	char record[56] = {};

	return bpf_ringbuf_output(&target, record, sizeof(record), 0) != 0;
}

char LICENSE[] SEC("license") = "GPL";
