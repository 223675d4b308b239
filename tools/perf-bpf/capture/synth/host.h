/* SPDX-License-Identifier: GPL-2.0-only */
/* The header features that describe the recording machine. */
#ifndef PERF_BPF_CAPTURE_SYNTH_HOST_H
#define PERF_BPF_CAPTURE_SYNTH_HOST_H

#include "env/env.h"

/* Fills in the header features that describe this machine and this command. */
int perf_env__describe_host(struct perf_env *env);

#endif
