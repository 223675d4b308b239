// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Reads one event at every context switch, on behalf of all its users. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "programs.h"

EVENT_PER_CPU(bperf_events);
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
	if (!read_event(&bperf_events, &now))
		now = *last;

	subtract(diff, &now, last);
	*last = now;
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
