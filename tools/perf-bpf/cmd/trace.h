/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the trace command share. */
#ifndef PERF_BPF_CMD_TRACE_H
#define PERF_BPF_CMD_TRACE_H

#include "capture/record/recorder.h"
#include "cmd/common/options.h"
#include "output/trace/trace.h"

enum choice {
	UNSAID,
	YES,
	NO
};

struct trace_command_opts {
	struct record_opts record; /* first, since -e gets at the whole through it */
	struct trace_opts trace;
	const char *output;
	bool prints_maps;
	bool shows_major_faults, shows_minor_faults;
	u32 verbosity;

	struct syscalls calls;
	enum choice syscalls;
	bool has_included, has_excluded;
	bool is_excluded[NR_SYSCALLS];
	bool is_excluding; /* in the list at hand */
};

extern const struct option_spec trace_options[];
extern const struct refusal trace_refusals[];

/* After parsing: checks them, and leaves @syscalls at YES or NO and the right @calls wanted. */
int trace_command_opts__settle(struct trace_command_opts *opts);

#endif
