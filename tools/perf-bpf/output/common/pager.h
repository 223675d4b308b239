/* SPDX-License-Identifier: GPL-2.0-only */
/* Results on a terminal go through $PERF_PAGER, $PAGER or less, as in perf. */
#ifndef PERF_BPF_OUTPUT_COMMON_PAGER_H
#define PERF_BPF_OUTPUT_COMMON_PAGER_H

#include <sys/types.h>

#include "base/buf.h"

struct pager {
	struct buf out; /* stdout, whether or not there is a pager behind it */
	pid_t pid;
};

/* Open it only when results are ready: warnings and progress should reach the terminal first. */
struct pager pager__open(void);

/* Flush @out first. Waits until the user has quit the pager. */
void pager__close(struct pager *pager);
#define __autopager __cleanup(pager__close)

#endif
