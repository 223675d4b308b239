/* SPDX-License-Identifier: GPL-2.0-only */
/* The members of the mem family, and what they share. */
#ifndef PERF_BPF_CMD_MEM_H
#define PERF_BPF_CMD_MEM_H

#include "cmd/common/options.h"

extern const struct command mem_record_command;
extern const struct command mem_report_command;

struct report_opts;

/* For report --mem-mode. Takes over what @report owns. */
int mem_report__run(struct report_opts *report);

/* "load", "store" or both, as a u32 of PERF_MEM_OP_*. */
int option__mem_operations(void *field, const char *arg);

#endif
