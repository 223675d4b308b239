// SPDX-License-Identifier: GPL-2.0-only
/* For churn.c: a map of each kind that holds programs, or that the kernel acts on at a close(). */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define CLOCK_MONOTONIC 1
#define NSEC_PER_HOUR 3600000000000ULL

#define MAP(name, map_type, value_type)    \
	struct {                           \
		__uint(type, map_type);    \
		__uint(max_entries, 1);    \
		__type(key, __u32);        \
		__type(value, value_type); \
	} name SEC(".maps")

struct timed {
	struct bpf_timer timer;
};

MAP(jumps, BPF_MAP_TYPE_PROG_ARRAY, __u32);
MAP(timers, BPF_MAP_TYPE_ARRAY, struct timed);
MAP(sockets, BPF_MAP_TYPE_SOCKMAP, __u32);
MAP(cpus, BPF_MAP_TYPE_CPUMAP, struct bpf_cpumap_val);
MAP(events, BPF_MAP_TYPE_PERF_EVENT_ARRAY, __u32);

SEC("raw_tp/mark_victim")
int churn_caller(void *ctx)
{
	bpf_tail_call(ctx, &jumps, 0);
	return 0;
}

static int expire(void *map __attribute__((unused)), __u32 *key __attribute__((unused)),
		  struct timed *value __attribute__((unused)))
{
	return 0;
}

/* The map holds the timer, which holds this program, which holds the map. */
SEC("tc")
int churn_timer(void *ctx __attribute__((unused)))
{
	struct timed *value = bpf_map_lookup_elem(&timers, &(__u32){ 0 });

	return !value || bpf_timer_init(&value->timer, &timers, CLOCK_MONOTONIC) ||
	       bpf_timer_set_callback(&value->timer, expire) ||
	       bpf_timer_start(&value->timer, NSEC_PER_HOUR, 0);
}

SEC("sk_msg")
int churn_message(void *ctx __attribute__((unused)))
{
	return SK_PASS;
}

SEC("xdp/cpumap")
int churn_packet(void *ctx __attribute__((unused)))
{
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
