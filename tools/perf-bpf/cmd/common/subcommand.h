/* SPDX-License-Identifier: GPL-2.0-only */
/* Commands that are families of others, such as sched. A member is named "sched latency". */
#ifndef PERF_BPF_CMD_COMMON_SUBCOMMAND_H
#define PERF_BPF_CMD_COMMON_SUBCOMMAND_H

#include "cmd/common/options.h"

/*
 * Runs the one of @members, which end with NULL, that @argv names. As in perf, options may come
 * before its name, and three letters of that are enough.
 */
int command__run_member(const struct command *family, const struct command *const *members,
			char **argv);

/* Answers --list-cmds and --list-opts, with which completion asks what may come next. */
int commands__list(const struct command *const *commands, const char *request);

#endif
