/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a recording while it is being made, so that nothing of it has to be kept. */
#ifndef PERF_BPF_CMD_COMMON_RELAY_H
#define PERF_BPF_CMD_COMMON_RELAY_H

#include "capture/record/recorder.h"
#include "data/source.h"

struct relay {
	struct recorder *recorder;
	struct record_opts *opts; /* that it was opened with */
	struct record_result result;
};

typedef int (*relay_fn)(void *ctx, struct source source);

/* Runs the recorder on another thread, into a pipe, until @read returns. Its error comes first. */
int relay__run(struct relay *relay, relay_fn read, void *ctx);

#endif
