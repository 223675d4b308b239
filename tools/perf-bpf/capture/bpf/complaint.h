/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libbpf says why it failed only in its log. Call complaint__listen() before the libbpf call, and
 * complaint__take() after it. For one thread at a time.
 */
#ifndef PERF_BPF_CAPTURE_BPF_COMPLAINT_H
#define PERF_BPF_CAPTURE_BPF_COMPLAINT_H

#include "base/types.h"

/* The strings are valid until the next complaint__listen(). */
struct complaint {
	const char *first, *last; /* of its warnings; what the error means if there was none */
	const char *prog; /* the last program that it said had failed, or "" */
	const char *about_prog; /* the first thing that it said of that program */
};

void complaint__listen(void);
struct complaint complaint__take(int err);

#endif
