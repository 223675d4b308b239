// SPDX-License-Identifier: GPL-2.0-only
/* Written without our header, and with perf's name for the tracepoint. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, int);
} words SEC(".maps"), numbers SEC(".maps");

SEC("syscalls:sys_enter_getpgid")
int on_mark(long *args)
{
	char word[12] = "a mark";
	__u8 number[4] = { -args[2], 0xff, 0, 0xfe };

	if ((int)args[2] >= 0)
		return 1;
	bpf_perf_event_output(args, &words, BPF_F_CURRENT_CPU, word, sizeof(word));
	bpf_perf_event_output(args, &numbers, BPF_F_CURRENT_CPU, number, sizeof(number));
	return 1;
}

char LICENSE[] SEC("license") = "GPL";
