/* SPDX-License-Identifier: GPL-2.0-only */
/* PERF_RECORD_KSYMBOL and PERF_RECORD_BPF_EVENT for the BPF code that is already loaded. */
#ifndef PERF_BPF_CAPTURE_BPF_BPF_EVENT_H
#define PERF_BPF_CAPTURE_BPF_BPF_EVENT_H

#include "env/env.h"

/* Programs, and the records that announce them, on their way to a file. All zeroes is empty. */
struct bpf_news {
	struct perf_env env; /* just its two trees */
	struct buf records;
	u32 nr_missed; /* programs that were gone before we had their code */
};

void bpf_news__deinit(struct bpf_news *news);

/* As the kernel announces a load: a symbol for each function of @prog, and then the program. */
int bpf_news__announce(struct bpf_news *news, const struct prog *prog, const struct event *event);

/* Goes through the loaded programs in batches, so that they are never all in memory. */
struct bpf_census {
	const struct event *event; /* whose sample_id the records get */
	u32 last_id;
	bool is_over;
	bool is_refused; /* we may not list programs */
	bool has_stubs; /* some are of a type that runs behind a trampoline or a dispatcher */
};

/* Adds the next batch to @news. After an error, none of @news may be written. */
int bpf_census__next(struct bpf_census *census, struct bpf_news *news);

/*
 * Adds symbols for the BPF lines of kallsyms in @text that the census could not know: trampolines
 * and dispatchers, and programs too if it was refused.
 */
int bpf_census__add_symbols(const struct bpf_census *census, const struct buf *text,
			    struct buf *out);

#endif
