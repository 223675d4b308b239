/* SPDX-License-Identifier: GPL-2.0-only */
/* What trace and record have in common about scriptlets. */
#ifndef PERF_BPF_CMD_COMMON_SCRIPTLET_OPTIONS_H
#define PERF_BPF_CMD_COMMON_SCRIPTLET_OPTIONS_H

#include "capture/record/recorder.h"
#include "cmd/common/options.h"

/* -D, --clang-opt and --clang-path, over a struct compiler_opts. */
extern const struct option_spec compiler_options[];

/* -D as perf has it if it is a number, and as above otherwise. Over a struct record_opts. */
int option__delay_or_define(void *field, const char *arg);

/* -e with scriptlets among the events, over a struct record_opts. */
int option__events_or_scriptlets(void *field, const char *arg);

/* Once the recorder has run: warns of dropped lines, and adds the maps to @maps unless it is NULL. */
int scriptlets__sum_up(const struct scriptlets *scriptlets, struct buf *maps);

#endif
