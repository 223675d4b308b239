/* SPDX-License-Identifier: GPL-2.0-only */
/* What bpf() has gained since Linux 6.1, under names that no <linux/bpf.h> will clash with. */
#ifndef PERF_BPF_CAPTURE_INVENTORY_LATER_ABI_H
#define PERF_BPF_CAPTURE_INVENTORY_LATER_ABI_H

#include <linux/bpf.h>

#include "base/types.h"

enum {
	LINK_TYPE_NETFILTER = 10,
	LINK_TYPE_TCX = 11,
	LINK_TYPE_UPROBE_MULTI = 12,
	LINK_TYPE_NETKIT = 13,
	LINK_TYPE_SOCKMAP = 14,
	LINK_TYPE_TRACING_MULTI = 15,
};

enum {
	ATTACH_TCX_INGRESS = 46,
	ATTACH_TCX_EGRESS = 47,
	ATTACH_NETKIT_PRIMARY = 54,
	ATTACH_NETKIT_PEER = 55,
	ATTACH_KPROBE_SESSION = 56,
	ATTACH_UPROBE_SESSION = 57,
	ATTACH_TRACE_FSESSION = 58,
	ATTACH_FENTRY_MULTI = 59,
	ATTACH_FEXIT_MULTI = 60,
	ATTACH_FSESSION_MULTI = 61,
	NR_ATTACH_TYPES,
};

enum perf_link_type {
	PERF_LINK_UNKNOWN,
	PERF_LINK_UPROBE,
	PERF_LINK_URETPROBE,
	PERF_LINK_KPROBE,
	PERF_LINK_KRETPROBE,
	PERF_LINK_TRACEPOINT,
	PERF_LINK_EVENT,
};

#define MULTI_PROBE_RETURNS BIT(0)

union link_info {
	struct bpf_link_info known;
	struct {
		u32 type, id, prog_id, padding;
		union {
			struct {
				u32 family, hook;
				s32 priority;
			} netfilter;
			struct {
				u64 addrs;
				u32 count, flags;
			} kprobes;
			struct {
				u64 path, offsets, counter_offsets, cookies;
				u32 path_size, count, flags, pid;
			} uprobes;
			struct {
				u32 attach_type, count;
			} tracing_multi;
			struct {
				u32 type, padding;
				union {
					struct {
						u64 name;
						u32 name_size, offset;
						u64 addr;
					} probe;
					struct {
						u64 config;
						u32 type;
					} event;
				};
			} perf;
		};
	};
};

#endif
