// SPDX-License-Identifier: GPL-2.0-only
/* Lists the id and address of every map, for no system call gives the address. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct bpf_map {
	__u32 id;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__bpf_map {
	struct bpf_iter_meta *meta;
	struct bpf_map *map;
};
#pragma clang attribute pop

SEC("iter/bpf_map")
int perf_bpf_maps(struct bpf_iter__bpf_map *ctx)
{
	struct bpf_map *map = ctx->map;

	if (map) {
		__u64 entry[2] = { map->id, (__u64)map };

		bpf_seq_write(ctx->meta->seq, entry, sizeof(entry));
	}
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
