/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The agent: a window that is always on, and an HTTP server over it. Each interval is read back as a
 * recording and added to the counters, so the metrics cannot disagree with progs.
 *
 * One thread does it all, and nothing in it waits for a client. The kernel meanwhile goes on sampling into
 * rings that hold many seconds.
 */
#ifndef PERF_BPF_AGENT_AGENT_H
#define PERF_BPF_AGENT_AGENT_H

#include "agent/http.h"
#include "capture/record/window.h"

struct agent_opts {
	struct window_opts window; /* with @keep_nsec and @keep_bytes */
	struct http_opts http;
	const char *output; /* where SIGUSR2 saves the window */
	u32 max_series; /* sets of labels, of each kind */
	bool shows_kernel; /* profiles have all kernel stacks, and not just those of BPF */
	bool shows_addresses;
};

/* Returns 0 once a signal has ended it. Call it before any thread is started. */
int agent__run(struct agent_opts *opts);

#endif
