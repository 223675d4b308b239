/* SPDX-License-Identifier: GPL-2.0-only */
/* An address space with its history: what was mapped at an address at a given time. */
#ifndef PERF_BPF_MACHINE_SPACE_H
#define PERF_BPF_MACHINE_SPACE_H

#include <bsd/sys/tree.h>

#include "base/arena.h"
#include "machine/dso.h"
#include "machine/history.h"

struct mapping {
	u64 start, end;
	u64 pgoff;
	const struct dso *dso;
	bool is_overlaid; /* a later one hides some of it */
	bool is_shared; /* a fork does not copy it */
	bool is_from_before; /* the recording began */
};

struct address_space {
	RB_HEAD(segment_tree, segment) segments;

	/* A fork copies nothing: what it has not mapped itself is as its parent had it then. */
	const struct address_space *parent;
	u64 fork_time;

	u32 id, pid;
	u32 version; /* look-ups that were cached under another one are stale */
};

/* From @time on, @mapping hides what it overlaps. Times must not go backwards. */
int address_space__map(struct address_space *space, struct arena *arena,
		       const struct mapping *mapping, u64 time);

/*
 * NULL if nothing was there. Narrows @valid to a span in which the answer holds. The mapping may
 * have grown since @time, which does not change what mapping__locate() says.
 */
const struct mapping *address_space__find(const struct address_space *space, u64 addr, u64 time,
					  struct span *valid);

/* Also narrows @extent to addresses that have the same answer. */
const struct mapping *address_space__find_around(const struct address_space *space, u64 addr,
						 u64 time, struct span *valid, struct span *extent);

/* The first address above @addr where the space's own mappings may differ. */
u64 address_space__next_edge(const struct address_space *space, u64 addr);

static inline u64 mapping__end(u64 start, u64 len)
{
	return start + min(len, U64_MAX - start);
}

static inline struct code_addr mapping__locate(const struct mapping *mapping, u64 addr)
{
	if (!mapping)
		return (struct code_addr){ NULL, addr };
	if (mapping->dso->kind == DSO_FILE || mapping->dso->kind == DSO_VDSO)
		addr += mapping->pgoff - mapping->start;
	return (struct code_addr){ mapping->dso, addr };
}

#endif
