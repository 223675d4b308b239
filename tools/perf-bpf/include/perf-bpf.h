/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a scriptlet needs. perf-bpf-scriptlets(1) describes it. */
#ifndef __PERF_BPF_H
#define __PERF_BPF_H

/* The kernel's own types clash with those of <linux/bpf.h>, for a scriptlet that prefers that. */
#ifndef __LINUX_BPF_H__
#include <vmlinux.h>
#endif

#include <bpf/bpf_helpers.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>

#include <perf-bpf/abi.h>
#include <perf-bpf/output.h>

/* The kernel lends its tracing helpers only to programs that are compatible with the GPL. */
char __bpf_license__[] SEC("license") = "GPL";

/* clang-format off */
#define __bpf_call0(f, at) f(ctx)
#define __bpf_call1(f, at) f(ctx, (void *)at[0])
#define __bpf_call2(f, at) f(ctx, (void *)at[0], (void *)at[1])
#define __bpf_call3(f, at) f(ctx, (void *)at[0], (void *)at[1], (void *)at[2])
#define __bpf_call4(f, at) \
	f(ctx, (void *)at[0], (void *)at[1], (void *)at[2], (void *)at[3])
#define __bpf_call5(f, at) \
	f(ctx, (void *)at[0], (void *)at[1], (void *)at[2], (void *)at[3], (void *)at[4])
#define __bpf_call6(f, at) \
	f(ctx, (void *)at[0], (void *)at[1], (void *)at[2], (void *)at[3], \
	  (void *)at[4], (void *)at[5])

/* A tracepoint's program that returned 0 would hide the event from every perf on the machine. */
#define __bpf_define_hook(name, params...)						\
	static __always_inline void __bpf_##name(void *ctx, ##params);			\
											\
	SEC("tracepoint/syscalls/" #name) int name(unsigned long *ctx)			\
	{										\
		_Pragma("clang diagnostic push")					\
		_Pragma("clang diagnostic ignored \"-Wint-conversion\"")		\
		__bpf_by_count(__bpf_call, ##params)(__bpf_##name, (ctx + 2));	\
		_Pragma("clang diagnostic pop")						\
		return 1;								\
	}										\
											\
	static __always_inline void __bpf_##name(void *ctx __attribute__((unused)), ##params)
/* clang-format on */

/* One more step, in which @name is expanded. */
#define __bpf_syscall_hook(name, params...) __bpf_define_hook(name, ##params)

/* SYSCALL_ENTER(openat, int dir, const char *path) { ... } takes as many arguments as it names. */
#define SYSCALL_ENTER(name, params...) __bpf_syscall_hook(__bpf_join(sys_enter_, name), ##params)

/* SYSCALL_EXIT(openat, long result) { ... } */
#define SYSCALL_EXIT(name, params...) __bpf_syscall_hook(__bpf_join(sys_exit_, name), ##params)

#define HASH_MAP(name, key_type, value_type, size) \
	struct {                                   \
		__uint(type, BPF_MAP_TYPE_HASH);   \
		__uint(max_entries, size);         \
		__type(key, key_type);             \
		__type(value, value_type);         \
	} name SEC(".maps")

static __always_inline void histogram_add(struct log2_histogram *histogram, __u64 value)
{
	__u64 bucket = 0;

	/* Without a branch, so that the verifier has one path to follow. */
	for (__u64 bits = 32; bits; bits /= 2) {
		__u64 above = value >> bits;

		barrier_var(above);
		above = (-above >> 63) * bits;
		value >>= above;
		bucket += above;
	}
	bucket += value;
	barrier_var(bucket);
	if (bucket <= 64)
		__sync_fetch_and_add(&histogram->buckets[bucket], 1);
}

#endif
