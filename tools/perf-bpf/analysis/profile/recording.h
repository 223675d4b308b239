/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An open recording: the session that reads it, and the symbolizer and frame table that name its
 * addresses.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_RECORDING_H
#define PERF_BPF_ANALYSIS_PROFILE_RECORDING_H

#include "analysis/profile/frame.h"
#include "data/tracing.h"
#include "machine/session.h"

/* When zeroed, it is the default. */
struct reading_opts {
	struct symbolizer_opts symbols;
	u32 jobs;
};

/* Must not move once it is open. */
struct recording {
	struct session session;
	struct symbolizer *symbolizer;
	struct frame_table frames;
	struct tracing *tracing; /* see recording__load_formats() */
	bool kernel_only; /* as user code gets no names, a chain ends at its first user frame */
	bool is_prefetching;
};

/* Close it even if this fails. */
int recording__open(struct recording *recording, struct source source,
		    const struct reading_opts *opts);
void recording__close(struct recording *recording);

/*
 * Call it from a visitor's prepare(). Once the kernel's mapping has been seen, it starts to load
 * the kernel's symbols on another thread.
 */
void recording__prefetch(struct recording *recording);

/*
 * Parses the tracepoint formats into @tracing, if they have been read yet. For one thread at a
 * time.
 */
int recording__load_formats(struct recording *recording);

static inline const char *recording__name(const struct recording *recording)
{
	return recording->session.reader.input.source.name;
}

#endif
