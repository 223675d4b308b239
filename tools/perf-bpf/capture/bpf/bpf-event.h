/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes the BPF programs that were loaded before we started. The kernel announces each load
 * with a PERF_RECORD_KSYMBOL for each function and a PERF_RECORD_BPF_EVENT, but only to those who
 * are listening at the time. So we walk the loaded programs, save their code and BTF, and
 * synthesize the same records. Readers, perf included, then treat old and new programs alike.
 */
#ifndef PERF_BPF_CAPTURE_BPF_BPF_EVENT_H
#define PERF_BPF_CAPTURE_BPF_BPF_EVENT_H

#include "env/env.h"

/* Programs, and the records that announce them, on their way to a file. When zeroed, it is empty. */
struct bpf_updates {
	struct perf_env env; /* just its programs, BTF and inlined calls */
	struct buf records;
	u32 nr_missed; /* programs that were gone before we had their code */
};

void bpf_updates__deinit(struct bpf_updates *updates);

/* As the kernel announces a load: a symbol for each function of @prog, and then the program. */
int bpf_updates__announce(struct bpf_updates *updates, const struct prog *prog,
			  const struct event *event);

/* Goes through the loaded programs in batches, so that they are never all in memory. */
struct loaded_prog_iter {
	const struct event *event; /* whose sample_id the records get */
	u32 last_id;
	bool is_over;
	bool is_refused; /* we may not list programs */
	bool has_stubs; /* some are of a type that runs behind a trampoline or a dispatcher */
};

/* Adds the next batch to @updates. After an error, none of @updates may be written. */
int loaded_prog_iter__next(struct loaded_prog_iter *iter, struct bpf_updates *updates);

/*
 * Adds symbols for the BPF lines of kallsyms in @text that the iterator could not know: trampolines
 * and dispatchers, and programs too if it was refused.
 */
int loaded_prog_iter__add_symbols(const struct loaded_prog_iter *iter, const struct buf *text,
				  struct buf *out);

#endif
