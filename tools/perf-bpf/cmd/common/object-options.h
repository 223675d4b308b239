/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that load an object file, or compare two, have in common. */
#ifndef PERF_BPF_CMD_COMMON_OBJECT_OPTIONS_H
#define PERF_BPF_CMD_COMMON_OBJECT_OPTIONS_H

#include "capture/load/object.h"
#include "cmd/common/options.h"

#define MAX_OBJECTS 2

/* For OPT_GROUP() on a struct object_opts. */
extern const struct option_spec object_options[];

/* Says what is wrong if there are not one or two, or only one though @fail_above is not NAN. */
int check_object_operands(int nr, double fail_above);

/* As in diff, a check does not pass if no program could be compared. Says so. */
int check_comparison(bool has_common, double fail_above);

#endif
