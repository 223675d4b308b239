// SPDX-License-Identifier: GPL-2.0-only
/* Lists the id and address of every map, for no system call gives the address. */
#include "capture/kernel-types.bpf.h"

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
