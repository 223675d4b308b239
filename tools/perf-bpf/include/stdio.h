/* SPDX-License-Identifier: GPL-2.0-only */
/* For those whose fingers know where puts() and printf() come from. */
#include <perf-bpf.h>
