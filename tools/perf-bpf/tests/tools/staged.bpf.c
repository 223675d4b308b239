// SPDX-License-Identifier: GPL-2.0-only
/* For bpfrun: programs whose split among inlined functions and maps is known. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#ifndef LONG_ROUNDS
#define LONG_ROUNDS 300
#endif
#ifndef LIVE_COPY
#define LIVE_COPY 2
#endif
#ifndef WITH_MAPS
#define WITH_MAPS 1
#endif

/* The verifier knows these and the compiler does not, so it is the verifier that removes code. */
const volatile __u32 live_copy = LIVE_COPY, nr_lookups = 200, with_maps = WITH_MAPS;
__u64 state;

int last_stage(struct __sk_buff *skb);

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__array(values, int(struct __sk_buff *));
} next SEC(".maps") = { .values = { last_stage } };

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 16);
	__type(key, __u32);
	__type(value, __u64);
} flows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 16);
	__type(key, __u32);
	__type(value, __u64);
} slots SEC(".maps");

/* Each round needs the one before, so a round takes the same time wherever it runs. */
static __always_inline void spin(__u32 rounds)
{
	__u64 hash = state;

#pragma nounroll
	for (__u32 i = 0; i < rounds; i++)
		hash = (hash ^ hash >> 29) * 0x2545f491;
	*(volatile __u64 *)&state = hash + rounds;
}

static __always_inline void parse(void)
{
	spin(LONG_ROUNDS);
}

static __always_inline void look_up(void)
{
	spin(100);
}

static __always_inline void encapsulate(void)
{
	spin(200);
}

SEC("tc")
int first_stages(struct __sk_buff *skb)
{
	parse();
	look_up();
	bpf_tail_call(skb, &next, 0);
	return 0;
}

/* This section starts at address 0 too, so its DWARF overlaps that of the one above. */
SEC("classifier")
int last_stage(struct __sk_buff *skb __attribute__((unused)))
{
	encapsulate();
	return 0;
}

#define COPY(number, rounds)                            \
	static __always_inline void copy_##number(void) \
	{                                               \
		spin(rounds);                           \
	}

COPY(1, 210)
COPY(2, 220)
COPY(3, 230)

static __noinline void subprogram(void)
{
	spin(110);
}

/* All copies have the same lines, and only one of them is loaded. */
SEC("tc")
int one_copy(void *ctx __attribute__((unused)))
{
	if (live_copy == 1)
		copy_1();
	else if (live_copy == 2)
		copy_2();
	else
		copy_3();
	subprogram();
	return 0;
}

#define LOOKUP_LOOP(name, map)                                                   \
	SEC("tc")                                                                \
	int name(void *ctx __attribute__((unused)))                              \
	{                                                                        \
		bpf_map_update_elem(&(map), &(__u32){ 0 }, &state, BPF_NOEXIST); \
		look_up_often(&(map));                                           \
		return 0;                                                        \
	}

static __always_inline void look_up_often(void *map)
{
	__u32 key = 0;

#pragma nounroll
	for (__u32 i = 0; i < nr_lookups; i++) {
		if (with_maps)
			key = !bpf_map_lookup_elem(map, &key);
		__asm__ volatile("" : "+r"(key));
	}
}

LOOKUP_LOOP(hash_lookups, flows)
LOOKUP_LOOP(array_lookups, slots)

SEC("tc")
int updates(void *ctx __attribute__((unused)))
{
#pragma nounroll
	for (__u32 key = 0; key < 16; key++)
		bpf_map_update_elem(&flows, &(__u32){ key }, &state, BPF_ANY);
	return 0;
}

static int nothing(__u32 index __attribute__((unused)), void *ctx __attribute__((unused)))
{
	return 0;
}

SEC("tc")
int looped(void *ctx __attribute__((unused)))
{
	bpf_loop(1000, nothing, NULL, 0);
	return 0;
}

/* However a kernel is built, this helper has a callee: the clock is read through a pointer. */
SEC("tc")
int reads_clock(void *ctx __attribute__((unused)))
{
#pragma nounroll
	for (int i = 0; i < 16; i++)
		state += bpf_ktime_get_ns();
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
