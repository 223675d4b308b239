// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/prog-meter.h"

#include <bpf/bpf_helpers.h>

const volatile struct meter_config config;

/* By event, and then by CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(int));
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, METER_MAX_EVENTS);
	__type(key, __u32);
	__type(value, struct meter_slot);
} slots SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} runs SEC(".maps");

static __always_inline int read_event(__u32 event, struct bpf_perf_event_value *value)
{
	__u32 index = event * config.nr_cpus + bpf_get_smp_processor_id();

	return !bpf_perf_event_read_value(&events, index, value, sizeof(*value));
}

static __always_inline struct meter_slot *slot_of(__u32 event)
{
	return bpf_map_lookup_elem(&slots, &event);
}

/*
 * Reads the events in reverse, so that the first event is read closest to the program at both ends.
 */
SEC("fentry")
int perf_bpf_enter(void *ctx __attribute__((unused)))
{
	for (__u32 left = config.nr_events; left; left--) {
		struct meter_slot *slot = slot_of(left - 1);

		if (slot)
			slot->has_start = read_event(left - 1, &slot->start);
	}
	return 0;
}

SEC("fexit")
int perf_bpf_leave(void *ctx __attribute__((unused)))
{
	__u32 zero = 0;
	__u64 *nr_runs;

	for (__u32 event = 0; event < config.nr_events; event++) {
		struct bpf_perf_event_value now;
		int has_now = read_event(event, &now);
		struct meter_slot *slot = slot_of(event);

		if (!slot || !slot->has_start)
			continue;
		slot->has_start = 0;
		if (!has_now)
			continue;
		slot->sum.counter += now.counter - slot->start.counter;
		slot->sum.enabled += now.enabled - slot->start.enabled;
		slot->sum.running += now.running - slot->start.running;
	}

	nr_runs = bpf_map_lookup_elem(&runs, &zero);
	if (nr_runs)
		++*nr_runs;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
