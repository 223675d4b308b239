// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Reads one event at every context switch, on behalf of all its users. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "programs.h"

/* The events stay open for as long as this map lives, whoever opened them. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(map_flags, BPF_F_PRESERVE_ELEMS);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(int));
} bperf_events SEC(".maps");

READING_PER_CPU(bperf_last);
READING_PER_CPU(bperf_diff);

SEC("raw_tp/sched_switch")
int on_switch(void *ctx __attribute__((unused)))
{
	struct bpf_perf_event_value *last = only_entry(&bperf_last);
	struct bpf_perf_event_value *diff = only_entry(&bperf_diff);
	struct bpf_perf_event_value now;

	if (!last || !diff)
		return 0;

	/* The followers run whatever happens, and must not add the last change again. */
	if (bpf_perf_event_read_value(&bperf_events, BPF_F_CURRENT_CPU, &now, sizeof(now)))
		now = *last;

	diff->counter = now.counter - last->counter;
	diff->enabled = now.enabled - last->enabled;
	diff->running = now.running - last->running;
	*last = now;
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
