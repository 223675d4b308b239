/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf bpf check: tries each feature, to find what works for this user on this machine, and why the
 * rest does not.
 */
#ifndef PERF_BPF_CAPTURE_CHECK_H
#define PERF_BPF_CAPTURE_CHECK_H

#include "base/types.h"

#define NR_CHECKS 24

struct check {
	const char *name; /* for scripts */
	const char *title;
	bool is_essential; /* no BPF program can be profiled without it */
	bool works;
	const char *detail; /* the cause and the fix, or else a remark or NULL */
};

int checks__run(struct check checks[NR_CHECKS]);

#endif
