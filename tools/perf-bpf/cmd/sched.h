/* SPDX-License-Identifier: GPL-2.0-only */
/* The members of the sched family. */
#ifndef PERF_BPF_CMD_SCHED_H
#define PERF_BPF_CMD_SCHED_H

#include "cmd/common/options.h"

extern const struct command sched_record_command;
extern const struct command sched_latency_command;
extern const struct command sched_timehist_command;

#endif
