/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The per-CPU buffer in which probe.bpf.c builds its records. The functions that add to it are
 * global and take only numbers, so that the verifier checks each of them just once.
 */
#ifndef PERF_BPF_CAPTURE_SYSCALL_SCRATCH_BPF_H
#define PERF_BPF_CAPTURE_SYSCALL_SCRATCH_BPF_H

#include "capture/bpf/kernel-types.bpf.h"
#include "capture/syscall/plan.h"

#define MAX_PATH 4096

/* A piece may start anywhere up to here. */
#define FULL (3 * MAX_PATH)

/* No program runs twice at once on a CPU, but one may preempt the other. */
enum side {
	ENTRY,
	EXIT,
	NR_SIDES
};

struct scratch {
	__u64 regs[MAX_REGISTERS];
	__u64 args[NR_SYSCALL_ARGS + 1];
	__u64 known_files[NR_KNOWN_FILES];
	__u64 nr_losses;
	union {
		struct syscall_record record;
		char bytes[FULL + MAX_PATH + 64];
	};
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_SIDES);
	__type(key, __u32);
	__type(value, struct scratch);
} scratches SEC(".maps");

static __always_inline struct scratch *scratch_of(__u32 side)
{
	return bpf_map_lookup_elem(&scratches, &side);
}

/* Where the record ends, or NULL if nothing more fits. */
static __always_inline void *scratch__end(struct scratch *scratch)
{
	__u64 size = *(volatile __u32 *)&scratch->record.size;

	if (size > FULL)
		return NULL;

	/*
	 * Without the barrier the compiler may add before it compares, and the verifier would lose
	 * the bound.
	 */
	barrier_var(size);
	return scratch->bytes + size;
}

static __always_inline void scratch__add_piece(struct scratch *scratch, struct syscall_piece *piece,
					       __u32 arg, enum piece_kind kind, __u32 size)
{
	*piece = (struct syscall_piece){ arg, kind, size };
	scratch->record.size += sizeof(*piece) + size;
}

#endif
