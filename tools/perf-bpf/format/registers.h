/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers that a sample can hold, by their bits in sample_regs_user and sample_regs_intr. */
#ifndef PERF_BPF_FORMAT_REGISTERS_H
#define PERF_BPF_FORMAT_REGISTERS_H

#include "base/types.h"

#define MAX_REGISTERS 64

/*
 * MAX_REGISTERS names as perf has them, with NULL for a bit that is no register. @arch is as uname
 * has it. All are NULL for a machine that we do not know.
 */
const char *const *register_names(const char *arch);

#endif
