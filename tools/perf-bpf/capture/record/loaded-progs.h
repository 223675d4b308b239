/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The BPF code that is in the kernel now, and that which was unloaded within the window. It is looked
 * up by id and by address, so that the window knows which programs an excerpt needs.
 *
 * Times are the numbers of the window's intervals, from 1. 0 is never, or before we started.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_LOADED_PROGS_H
#define PERF_BPF_CAPTURE_RECORD_LOADED_PROGS_H

#include "capture/bpf/bpf-event.h"
#include "format/sample.h"

/* A program, or a trampoline or dispatcher. */
struct loaded_prog {
	const struct prog *prog; /* NULL for a trampoline or dispatcher */
	u64 addr, len; /* if @prog is NULL */
	struct buf records; /* the KSYMBOL and BPF_EVENT records of its load */
	u64 loaded_in, unloaded_in;
	u64 ran_in, sampled_in; /* the last time */
	bool has_lingered; /* see loaded_progs__drop_unused() */
	bool was_missing; /* see loaded_progs__check() */
};

/* The kernel announces a program's functions first, and only then says which program they are. */
struct announced {
	u64 addr;
	struct buf record;
};

/* With @env set and the rest zeroed, it is empty. The programs and their BTF are kept there. */
struct loaded_progs {
	struct perf_env *env;
	ARRAY(struct loaded_prog *) all; /* in the order that they came */
	struct hash_index by_id, by_page;
	ARRAY(struct announced) announced;
	u32 nr_loaded; /* programs, not counting trampolines */
};

void loaded_progs__deinit(struct loaded_progs *progs);

/* Applies the records of @updates, and moves its programs into the env. */
int loaded_progs__learn(struct loaded_progs *progs, struct bpf_updates *updates, u64 now);

/* Sets sampled_in of the code that @sample has a frame in. Returns whether there is any. */
bool loaded_progs__mark(struct loaded_progs *progs, const struct sample *sample, u64 now);

/*
 * Frees unloaded code that none of the intervals from @first to @last can refer to. That is code which
 * went before @first, or which came after @last, during a pause, and was gone before @now.
 */
int loaded_progs__prune(struct loaded_progs *progs, u64 first, u64 last, u64 now);

/*
 * Frees programs that were unloaded without a sample, and have no runs in interval @now. Each is left
 * until the call after its unload, since its samples may still be in a ring.
 */
int loaded_progs__drop_unused(struct loaded_progs *progs, u64 now);

/* Marks as unloaded what the kernel has lacked at two calls in a row, in case a record was lost. */
void loaded_progs__check(struct loaded_progs *progs, u64 now);

/* The memory that unloaded programs take, in bytes. */
size_t loaded_progs__unloaded_size(const struct loaded_progs *progs);

static inline struct loaded_prog *loaded_progs__find(const struct loaded_progs *progs, u32 id)
{
	return hash_index__find_u64(&progs->by_id, id);
}

#endif
