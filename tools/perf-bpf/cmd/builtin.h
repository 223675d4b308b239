/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of commands. Each is defined in cmd/builtin-NAME.c. */
#ifndef PERF_BPF_CMD_BUILTIN_H
#define PERF_BPF_CMD_BUILTIN_H

#include "cmd/common/options.h"

extern const struct command record_command;
extern const struct command progs_command;
extern const struct command top_command;
extern const struct command maps_command;
extern const struct command latency_command;
extern const struct command agent_command;
extern const struct command report_command;
extern const struct command script_command;
extern const struct command annotate_command;
extern const struct command diff_command;
extern const struct command bench_command;
extern const struct command verify_command;
extern const struct command export_command;
extern const struct command stat_command;
extern const struct command trace_command;
extern const struct command sched_command;
extern const struct command mem_command;
extern const struct command check_command;

#endif
